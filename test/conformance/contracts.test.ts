import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { diffContracts } from "../../src/hosts/library/index.js";
import { parseFile } from "../../src/base/source/parse.js";
import { aclint, CONFORMANCE, project } from "../support/project.js";
import { expectSound, mutations } from "../support/mutations.js";
import { sarifRun } from "../support/sarif.js";

const read = (...path) => readFileSync(join(CONFORMANCE, ...path), "utf8");
const validTexts = () =>
  Object.entries(JSON.parse(read("verdicts.json")))
    .filter(([, { valid }]) => valid)
    .map(([name]) => read("contracts", name));

describe.skipIf(!CONFORMANCE)("real contracts", () => {
  const lint = (...args) => aclint([".", ...args], { cwd: join(CONFORMANCE, "contracts") }).stdout;

  test("all 26 get the reference's verdict, and each of its findings", () => {
    const { files, findings } = JSON.parse(lint("--format", "json"));
    expect(files).toBe(26);
    for (const [name, { valid, rules }] of Object.entries(JSON.parse(read("verdicts.json")))) {
      const own = findings.filter(({ file }) => file === name).map(({ rule }) => rule);
      expect(!own.includes("AC000") && !own.includes("AC001"), name).toBe(valid);
      expect(own, name).toEqual(expect.arrayContaining(rules));
    }
    const idle = findings.filter(({ rule, file }) => rule === "AC210" && file.startsWith("example"));
    expect(idle.map(({ file }) => file.split("-")[1])).toEqual(["clinical", "software"]);
  });

  test("their SARIF is valid by the official schema", () => {
    expect(sarifRun(lint("--format", "sarif")).results.length).toBeGreaterThan(26);
  });

  test("each shows no change against itself, reordered and turned into JSON", () => {
    const reversed = (value) =>
      Array.isArray(value)
        ? value.map(reversed).reverse()
        : value && typeof value === "object"
          ? Object.fromEntries(
              Object.entries(value)
                .map(([key, child]) => [key, reversed(child)])
                .reverse(),
            )
          : value;
    for (const text of validTexts()) {
      const json = JSON.stringify(reversed(parseFile(text, "a.yaml").documents[0].value));
      expect(
        [diffContracts(text, text), diffContracts(text, json), diffContracts(json, text)].flatMap(
          ({ changes }) => changes,
        ),
      ).toEqual([]);
    }
  });

  test("mutated, they cause no crash, no span outside the file, and no broken fix", () => {
    fc.assert(
      fc.property(mutations(validTexts()), (text) => void expectSound(text, "a.yaml")),
      { numRuns: 1000 },
    );
  });

  test("the 402 inputs of the YAML test suite give findings inside the text", () => {
    const inputs = read("yaml-test-suite.jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(inputs).toHaveLength(402);
    for (const { id, yaml } of inputs) {
      const rules = expectSound(yaml, "a.yaml").map(({ rule }) => rule);
      expect(rules.includes("AC000") || rules.includes("AC001"), id).toBe(true);
    }
  });

  test("the 7 validate vectors pass", () => {
    const vectors = readdirSync(join(CONFORMANCE, "vectors/contract-model"))
      .map((name) => JSON.parse(read("vectors/contract-model", name)))
      .filter(({ input }) => input.operation === "validate");
    expect(vectors).toHaveLength(7);
    for (const {
      id,
      input,
      expect: { result, errors = [] },
    } of vectors) {
      const { status, stdout } = aclint(["validate", "--format", "json"], {
        cwd: project({ "contract.yaml": stringify(input.contract) }),
      });
      expect(status, id).toBe(result === "valid" ? 0 : 1);
      for (const { path, message_contains } of errors) {
        expect(JSON.parse(stdout).findings, id).toContainEqual(
          expect.objectContaining({ path, message: expect.stringContaining(message_contains) }),
        );
      }
    }
  });
});
