import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { expect } from "vitest";
import { CONFORMANCE } from "./project.js";

const schema = CONFORMANCE && JSON.parse(readFileSync(join(CONFORMANCE, "sarif-schema-2.1.0.json"), "utf8"));
let validate;

/** Parses a log and checks what code scanning demands of it, and the official schema where that is at hand. */
export function sarifRun(text) {
  const log = JSON.parse(text);
  if (schema) {
    validate ??= addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
    expect(validate(log) ? [] : validate.errors).toEqual([]);
  }
  const [run] = log.runs;
  const { rules } = run.tool.driver;
  for (const { shortDescription, fullDescription, help } of rules) {
    expect([shortDescription.text, fullDescription.text, help.text].every(Boolean)).toBe(true);
    expect(fullDescription.text.length).toBeLessThanOrEqual(1024);
  }
  for (const { ruleId, ruleIndex, locations } of run.results) {
    expect(rules[ruleIndex].id).toBe(ruleId);
    const { startLine, startColumn, endLine, endColumn } = locations[0].physicalLocation.region;
    expect(Math.min(startLine, startColumn, endLine, endColumn)).toBeGreaterThanOrEqual(1);
  }
  expect(run).not.toHaveProperty("automationDetails");
  return run;
}
