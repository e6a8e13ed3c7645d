import type { Data, Path } from "../../base/data.js";
import { violationsOf } from "../../base/schema/violations.js";
import { asMap, asText, entriesOf, headOf } from "../fields.js";
import { ANSWERS, type Binding, type CallTest, type Stated, TABLE_KEY, type ToolTable } from "../model.js";
import { normalise } from "../names.js";
import { WITH_TABLE } from "../validators.generated.js";

/** Reads what it can of a malformed table too, so that a rule can speak of its other rows. */
export function readTable(data: Data): ToolTable {
  const declared = data[TABLE_KEY] !== undefined;
  const { sources, tools, tests } = asMap(data[TABLE_KEY]);
  return {
    declared,
    sources: entriesOf(sources, [TABLE_KEY, "sources"]).filter(isText),
    bindings: Object.entries(asMap(tools)).map(([tool, row]) =>
      readBinding(tool, row, [TABLE_KEY, "tools", tool]),
    ),
    tests: entriesOf(tests, [TABLE_KEY, "tests"]).flatMap(readTest),
    violations: declared ? violationsOf(WITH_TABLE, data, "the contract") : [],
  };
}

function readBinding(tool: string, row: unknown, path: Path): Binding {
  const action = headOf({ value: row, path }, "action");
  const { allow_if, measures } = asMap(row);
  return {
    tool,
    action: action && { ...action, value: normalise(action.value) },
    allowIf: [{ value: allow_if, path: [...path, "allow_if"] }].find(isText),
    measures: Object.entries(asMap(measures))
      .map(([type, value]) => ({ type: normalise(type), value, path: [...path, "measures", type] }))
      .filter(isText),
    path,
  };
}

function readTest({ value, path }: Stated<unknown>): CallTest | [] {
  const { tool, args = {}, user, expect: written } = asMap(value);
  const expect = ANSWERS.find((answer) => answer === written);
  return typeof tool === "string" && expect ? { tool, args, user: asText(user), expect, path } : [];
}

function isText<Entry extends Stated<unknown>>(entry: Entry): entry is Entry & Stated<string> {
  return typeof entry.value === "string";
}
