import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { RULES } from "../../rules/index.js";
import { lintText } from "../../src/hosts/library/index.js";
import { Lines } from "../../src/base/source/lines.js";
import { ROOT } from "./project.js";

export const HEAD = "version: 1.2\nsystem: {name: a}\n";
/** The least that has no findings. */
export const CLEAN = `${HEAD}lifecycle: {mode: request-response}\n`;

export const withHead = (text) => (/^«?version:/m.test(text) ? text : HEAD + text);

export function findings(text, options) {
  return lintText(text, options).findings;
}

/** The ids of the findings, apart from the note that most short contracts get. */
export function ids(text, options) {
  return findings(text, options)
    .map(({ rule }) => rule)
    .filter((rule) => rule !== "AC311");
}

/** The text with each finding's span between « and ». */
export function marked(text, found) {
  const lines = new Lines(text);
  const offset = (line, column) => lines.startOf(line) + column - 1;
  return found.toReversed().reduce((result, { line, column, endLine, endColumn }) => {
    const [start, end] = [offset(line, column), offset(endLine, endColumn)];
    return `${result.slice(0, start)}«${result.slice(start, end)}»${result.slice(end)}`;
  }, text);
}

export function casesOf({ name }) {
  const file = join(ROOT, "fixtures/rules", `${name}.yaml`);
  const { reports = [], leaves = [] } = existsSync(file) ? parse(readFileSync(file, "utf8")) : {};
  const prepare = (written) => ({
    expected: withHead(written),
    text: withHead(written).replace(/[«»]/g, ""),
  });
  return { reports: reports.map(prepare), leaves: leaves.map(prepare) };
}

/** The text of every rule's every case. */
export const ALL_CASES = RULES.flatMap((rule) => Object.values(casesOf(rule)).flat()).map(({ text }) => text);
