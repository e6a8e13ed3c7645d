import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { validate } from "../../src/contract/validate.js";
import { CONFORMANCE, ROOT } from "../support/project.js";

const load = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const compile = (schema) => new Ajv({ strict: false }).compile(schema);
const STRAYS = [
  null,
  true,
  0,
  -1,
  1.5,
  "",
  " ",
  "*",
  "all",
  "a b",
  "a:b",
  "a:*",
  "a.b",
  "1h",
  "1 h",
  "x".repeat(501),
  [],
  ["a"],
  [1],
  [{}],
  {},
  { a: 1 },
  { a: "b", c: "d" },
];

/** Values that a schema accepts, drawn from the reference's own text so that ours cannot leave a field out. */
function valid(schema) {
  if (schema.oneOf) return fc.oneof(...schema.oneOf.map(valid));
  if (schema.enum || schema.const) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (schema.type === "array") return fc.array(valid(schema.items), { maxLength: 2 });
  if (schema.type !== "object")
    return fc.constant(
      { string: schema.pattern?.includes("s|m") ? "5m" : "a:b", boolean: true }[schema.type] ?? 2,
    );
  const fields = Object.entries(schema.properties ?? { github: { type: "string" } }).filter(
    ([key]) => key !== "contract_version",
  );
  return fc.record(Object.fromEntries(fields.map(([key, field]) => [key, valid(field)])), {
    requiredKeys: schema.required ?? [],
    noNullPrototype: true,
  });
}

/** Every way to spoil one place: the value replaced or removed, or a key added. */
function* spoilt(value, stray) {
  if (typeof value !== "object" || value === null) return;
  if (!Array.isArray(value)) yield { ...value, extra: stray };
  for (const [key, child] of Object.entries(value)) {
    for (const variant of [stray, ...spoilt(child, stray)])
      yield Array.isArray(value) ? value.with(Number(key), variant) : { ...value, [key]: variant };
    if (!Array.isArray(value))
      yield Object.fromEntries(Object.entries(value).filter(([other]) => other !== key));
  }
}

describe.skipIf(!CONFORMANCE).each(["1", "1.1", "1.2"])("version %s", (version) => {
  test("our validator and our shipped schemas give the reference's verdict on generated contracts", () => {
    const schema = load(CONFORMANCE, `schemas/v${version}.json`);
    const reference = compile(schema);
    const shipped = [`v${version}.json`, "contract.json"].map((name) => compile(load(ROOT, "schemas", name)));
    const seen = { true: 0, false: 0 };
    fc.assert(
      fc.property(valid(schema), fc.constantFrom(...STRAYS), (contract, stray) => {
        for (const data of [contract, ...spoilt(contract, stray)]) {
          // The one place where we are stricter.
          const blankIdle =
            data.lifecycle?.mode === "persistent" && data.lifecycle.idle_behavior?.trim?.() === "";
          const expected = reference(data) && !blankIdle;
          const verdicts = [validate(data).length === 0, ...shipped.map((check) => check(data))];
          if (verdicts.some((verdict) => verdict !== expected))
            expect.fail(`${JSON.stringify(data)} should be ${expected}`);
          seen[expected]++;
        }
      }),
      { numRuns: 400 },
    );
    expect(Math.min(seen.true, seen.false)).toBeGreaterThan(1000);
  });
});
