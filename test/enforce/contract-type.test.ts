import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { COMMON, ONLY_1_1, ONLY_1_2, VERSION_1, WITH_TABLE } from "../../src/contract/schemas.js";
import { ROOT } from "../support/project.js";

const FILE = join(ROOT, "src/enforce/loading/agent-contract.ts");
const program = ts.createProgram([FILE], { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
const checker = program.getTypeChecker();

/** Each form that a value may take at each path, such as `risk.level: "high"`, and each key that is required. */
function* factsOfSchema(schema, path) {
  if (schema.enum) return yield* schema.enum.map((value) => `${path}: ${JSON.stringify(value)}`);
  for (const type of [schema.type ?? []].flat()) {
    if (type === "boolean")
      yield* (schema.then ? [schema.then.const] : [true, false]).map((value) => `${path}: ${value}`);
    else yield `${path}: ${type === "integer" ? "number" : type}`;
  }
  if (schema.items) yield* factsOfSchema(schema.items, `${path}[]`);
  for (const key of schema.required ?? []) yield `${path}.${key} is required`;
  for (const [key, part] of Object.entries(schema.properties ?? {}))
    yield* factsOfSchema(part, `${path}.${key}`);
  if (schema.additionalProperties?.type) yield* factsOfSchema(schema.additionalProperties, `${path}.*`);
}

function* factsOfType(type, path) {
  const { Undefined, Unknown, Literal, String, TemplateLiteral, Number } = ts.TypeFlags;
  if (type.isUnion()) for (const member of type.types) yield* factsOfType(member, path);
  else if (type.flags & (Undefined | Unknown)) return;
  else if (type.flags & Literal) yield `${path}: ${checker.typeToString(type)}`;
  else if (type.flags & (String | TemplateLiteral)) yield `${path}: string`;
  else if (type.flags & Number) yield `${path}: number`;
  else if (checker.isArrayType(type)) {
    yield `${path}: array`;
    yield* factsOfType(checker.getTypeArguments(type)[0], `${path}[]`);
  } else {
    yield `${path}: object`;
    for (const property of type.getProperties()) {
      if (!(property.flags & ts.SymbolFlags.Optional)) yield `${path}.${property.name} is required`;
      yield* factsOfType(checker.getTypeOfSymbol(property), `${path}.${property.name}`);
    }
    if (type.getStringIndexType()) yield* factsOfType(type.getStringIndexType(), `${path}.*`);
  }
}

test("the type that defineContract takes has the schemas' keys, forms and choices", () => {
  const [exported] = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(FILE)));
  const ofType = new Set(factsOfType(checker.getDeclaredTypeOfSymbol(exported), ""));
  // One type serves every version, so version 1's required keys are left to the validator.
  const schemas = [COMMON, ONLY_1_1, ONLY_1_2, { ...VERSION_1, required: [] }, WITH_TABLE];
  const ofSchemas = new Set(schemas.flatMap((schema) => [...factsOfSchema(schema, "")]));
  const only = (these, those) => [...these].filter((fact) => !those.has(fact));

  // A one-key permission is one of the type's further keys.
  expect(only(ofSchemas, ofType)).toEqual([".permissions[].*: string"]);
  // The reader looks into these, although no schema does; and a schema's `if` is not followed.
  const unchecked =
    /^\.(?:approval_points\[\]|permissions\[\]\.(?:resource|actions)|lifecycle\.idle_behavior is required)/;
  expect(only(ofType, ofSchemas).filter((fact) => !unchecked.test(fact))).toEqual([]);
  expect(ofType).toContain(".x-aclint.tools.*.measures.*: string");
});
