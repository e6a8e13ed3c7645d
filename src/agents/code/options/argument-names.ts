/** The names of a tool's arguments, where its schema or its signature surely shows them all. */
import { OPEN_KEYWORDS } from "../../model.js";
import { nameOf } from "../evaluate/functions.js";
import { externalBasesOf, lineageOf, option } from "../evaluate/members.js";
import { type Call, chainOf, type Class, type Closure, codeAt, type Dict } from "../evaluate/values.js";
import { type Known, NOTHING, optionsOf, type Value } from "../evaluate/values.js";

/** Nothing, if there may be more. */
type Names = readonly string[] | undefined;

const MAX_DEPTH = 6;

/** Zod's methods that add no key. */
const KEEPS_KEYS = /^(?:describe|meta|strict|partial|required|optional|refine|superRefine|pick|omit)$/;
/** Pydantic can show the model another name than the code's. */
const RENAMES = /alias|extra\s*=/;

const allOf = (parts: readonly Names[]): Names =>
  parts.every((part) => part !== undefined) ? parts.flat() : undefined;

function inEach(value: Value, depth: number, namesIn: (known: Known) => Names): Names {
  const options = depth < MAX_DEPTH ? optionsOf(value) : [];
  return options.length > 0 ? allOf(options.map(namesIn)) : undefined;
}

function keysOf(value: Value, depth: number): Names {
  return inEach(value, depth, (known) =>
    known.kind === "dict" && known.computed.length === 0
      ? allOf([[...known.fields.keys()], ...known.spreads.map((spread) => keysOf(spread, depth + 1))])
      : undefined,
  );
}

export function namesInSchema(schema: Value, depth = 0): Names {
  return inEach(schema, depth, (known) => {
    if (known.kind === "dict") return namesInObject(known, depth);
    if (known.kind === "call") return namesInChain(known, depth);
    return known.kind === "class" ? namesInModel(known) : undefined;
  });
}

/** A JSON Schema, or a map from each name to its type. */
function namesInObject(object: Dict, depth: number): Names {
  const keys = keysOf(object, depth);
  if (!keys || OPEN_KEYWORDS.some((keyword) => keys.includes(keyword))) return undefined;
  if (optionsOf(option(object, "type", "properties")).every(({ kind }) => kind === "call")) return keys;
  const others = optionsOf(option(object, "additionalProperties"));
  const isClosed = others.every((known) => known.kind === "literal" && known.value === false);
  return isClosed ? keysOf(option(object, "properties"), depth + 1) : undefined;
}

/** `z.object({ … }).extend({ … })`, or `jsonSchema({ … })`. */
function namesInChain(call: Call, depth: number): Names {
  const links = chainOf(call).filter((link) => link.kind === "call");
  if (!/^(?:(?:strict)?object|(?:json|zod)Schema)$/i.test(links.at(-1)?.name ?? "")) return undefined;
  return allOf(
    links.map(({ name, args: [first = NOTHING] }) => {
      if (/^(?:(?:strict)?object|extend)$/i.test(name)) return keysOf(first, depth + 1);
      if (name.endsWith("Schema")) return namesInSchema(first, depth + 1);
      return KEEPS_KEYS.test(name) ? [] : undefined;
    }),
  );
}

function namesInModel(model: Class): Names {
  const [bases, lineage] = [externalBasesOf(model), lineageOf(model)];
  const isPlain = bases.length > 0 && bases.every(({ name }) => name === "BaseModel" || name === "TypedDict");
  if (!isPlain || lineage.some((made) => RENAMES.test(codeAt(made)))) return undefined;
  return lineage
    .flatMap(({ node }) => node.body)
    .flatMap((node) => (node.op === "assign" && node.target.op === "name" ? node.target.name : []));
}

export function namesInSignature(code: Closure): Names {
  const { parameters, otherKeywords, annotations } = code.node.code();
  if (otherKeywords || RENAMES.test(codeAt(code))) return undefined;
  // Some frameworks give the model the fields of a lone parameter, in place of the parameter.
  const models = (annotations?.() ?? [])
    .slice(0, parameters.length)
    .flatMap((hint) => optionsOf(code.evaluate(hint)))
    .filter((known) => known.kind === "class");
  const own = parameters.map(nameOf);
  const isEnum = (made: Class) => externalBasesOf(made).some(({ name }) => name.endsWith("Enum"));
  return allOf([
    own.every((name) => name !== undefined) ? own : undefined,
    ...models.filter((made) => !isEnum(made)).map(namesInModel),
  ]);
}
