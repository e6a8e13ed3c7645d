import { type Data, valueAt } from "../../src/base/data.js";
import { quote } from "../../src/base/text/escape.js";
import { defineRule, type Problem } from "../../src/check/rule.js";
import { asMap, entriesOf } from "../../src/contract/fields.js";
import type { Constraint } from "../../src/contract/model.js";
import page from "./README.md";

/** `/work/**`, `*.example.com` and `^prod-`. */
const PATTERN = /\*|^\^/;

function* problemsWith(constraint: Constraint, written: Data): Generator<Problem> {
  const { type, allowed, minimum, maximum, path } = constraint;
  const bounded = minimum !== undefined || maximum !== undefined;
  const deniesAll = `so every call that passes ${quote(type)} is denied, and no other call is limited`;

  for (const entry of entriesOf(written.allowed, [...path, "allowed"])) {
    if (typeof entry.value !== "string" || !PATTERN.test(entry.value)) continue;
    yield {
      path: entry.path,
      item: `${type} allows ${entry.value}`,
      message: `${quote(entry.value)} looks like a pattern, but allows only that exact text`,
      help: "list each value, or test the argument in a tool's allow_if with within(), host() or matches()",
    };
  }
  if (allowed?.length === 0) {
    yield {
      path: [...path, "allowed"],
      item: `${type} allows nothing`,
      message: `the list of allowed values is empty, ${deniesAll}`,
      help: "list the values; to forbid an action, do not declare it",
    };
  } else if (allowed && bounded) {
    yield {
      path: [...path, "allowed"],
      at: "key",
      item: `${type} is text and a number`,
      message: `allowed takes only text, and a bound only numbers, ${deniesAll}`,
      help: "keep either the list or the bounds",
    };
  }

  // Any other key is prose for people, or has a finding of its own.
  const saysMore = Object.keys(written).some((key) => !["type", "currency", "unit"].includes(key));
  if (!saysMore) {
    yield {
      path: [...path, "type"],
      item: `${type} has no bound`,
      message: `the constraint on ${quote(type)} has no maximum, minimum or allowed values, so it limits nothing`,
      help: "give it a bound, or a description if it is only for people to read",
    };
  }
}

export default defineRule({
  id: "AC711",
  name: "ineffective-constraint",
  severity: "warning",
  summary: "A constraint does not limit what it seems to.",
  page,
  reads: ["constraints"],

  *check({ constraints }, { written: { root } }) {
    for (const constraint of constraints)
      yield* problemsWith(constraint, asMap(valueAt(root.value, constraint.path)));
  },
});
