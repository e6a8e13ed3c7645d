import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { ContractEnforcer, formatTrace, parseTrace } from "../../src/enforce/index.js";
import { CONFORMANCE, project } from "../support/project.js";

function vectors(family) {
  if (!CONFORMANCE) return [];
  const folder = join(CONFORMANCE, "vectors", family);
  return readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
}

const LOADS = vectors("contract-model").filter(({ input }) => input.operation === "load");
const [GATES, TRACES] = [vectors("gate-decision"), vectors("trace-roundtrip")];

const fileOf = ({ contract }) => join(project({ "contract.yaml": stringify(contract) }), "contract.yaml");
const errorLike = ({ error_code, message_contains }) =>
  expect.objectContaining({ name: error_code, message: expect.stringContaining(message_contains) });

describe.skipIf(!CONFORMANCE)("the reference's run-time vectors", () => {
  test("all are here", () => {
    expect([LOADS.length, GATES.length, TRACES.length]).toEqual([4, 13, 9]);
  });

  test.each(LOADS)("$id", async ({ input, expect: expected }) => {
    const loading = ContractEnforcer.load(fileOf(input), { mode: input.mode });
    if (expected.result === "loaded") await expect(loading).resolves.toBeInstanceOf(ContractEnforcer);
    else await expect(loading).rejects.toEqual(errorLike(expected));
  });

  test.each(GATES)("$id", async ({ input, expect: { decisions, errors = [] } }) => {
    const file = fileOf(input);
    const enforcer = await ContractEnforcer.load(file, { mode: input.mode });
    if (input.tamper_before) appendFileSync(file, "# tampered\n");
    const answers = [];
    for (const { action, action_type, approve } of input.scenario) {
      if (approve) await enforcer.approve(action);
      answers.push(await enforcer.decide(action, action_type));
    }
    expect(answers.map(({ decision }) => decision)).toEqual(decisions);
    expect(answers.flatMap(({ error }, index) => (error ? [[index, error]] : []))).toEqual(
      errors.map((error) => [error.index, errorLike(error)]),
    );
  });

  test.each(TRACES)("$id", ({ input: { jsonl }, expect: expected }) => {
    if (expected.result === "rejected") expect(() => parseTrace(jsonl)).toThrow(errorLike(expected));
    else if (expected.result === "parsed") expect(parseTrace(jsonl)).toEqual([JSON.parse(jsonl)]);
    else expect(formatTrace(parseTrace(jsonl))).toBe(expected.canonical_jsonl);
  });
});
