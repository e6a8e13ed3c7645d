import { isMap, type Path } from "../../src/base/data.js";
import { groupByKeys } from "../../src/base/group.js";
import { quote } from "../../src/base/text/escape.js";
import { didYouMean, nearest } from "../../src/base/text/nearest.js";
import { someOf } from "../../src/base/text/phrases.js";
import { defineRule, type Problem, type SourceTools } from "../../src/check/rule.js";
import type { Use } from "../../src/contract/cel/check.js";
import { argumentsOf } from "../../src/contract/condition.js";
import type { CallTest, Stated } from "../../src/contract/model.js";
import { Policy } from "../../src/contract/policy.js";
import page from "./README.md";

interface Expression extends Stated<string> {
  readonly use: Use;
  /** What messages call it, and what becomes of a call for which it has no value. */
  readonly kind: string;
  readonly fate: "denied" | "held";
}

type Tool = SourceTools["tools"][number];

/** A handler may read an argument that its schema does not list. */
function namesOf({ argumentNames, reaches = [] }: Tool): string[] | undefined {
  const read = reaches.flatMap((reach) => reach.arguments.map((path) => path.replace(/[.[].*/s, "")));
  return argumentNames && [...new Set([...argumentNames, ...read])];
}

/** A test with a typo may pass for the wrong reason, since what is missing is denied or held. */
function* typosIn(
  { tool, args, path }: CallTest,
  byName: ReadonlyMap<string, Tool[]>,
  rows: readonly string[],
): Generator<Problem> {
  const typo = (at: Path, kind: string, written: string, known: readonly string[]) => {
    const meant = known.includes(written) ? undefined : nearest(written, known);
    const message = `this test names the ${kind} ${quote(written)}, so it may pass for the wrong reason`;
    return meant === undefined
      ? []
      : [{ path: at, item: `test of ${tool}: ${written}`, message, help: didYouMean(meant) }];
  };
  if (!byName.has(tool)) yield* typo([...path, "tool"], "tool", tool, rows);
  const known = byName.get(tool)?.flatMap((one) => namesOf(one) ?? []) ?? [];
  for (const name of Object.keys(isMap(args) ? args : {}))
    yield* typo([...path, "args", name], "argument", name, known);
}

function* unknownIn(
  { value, path, use, kind, fate }: Expression,
  tools: readonly Tool[],
): Generator<Problem> {
  if (tools.every(({ argumentNames }) => !argumentNames)) return;
  for (const { name, isOptional } of argumentsOf(value, use)) {
    const lacking = tools.filter((tool) => namesOf(tool)?.includes(name) === false);
    const [first] = lacking;
    if (!first) continue;
    const known = namesOf(first) ?? [];
    const meant = nearest(name, known);
    // `has` may serve several tools, or keep out an argument that no schema lists. So only a typo is reported.
    if (isOptional && (meant === undefined || lacking.length < tools.length)) continue;
    const names = [...new Set(lacking.map((tool) => tool.name))];
    const effect = isOptional ? "it never sees one" : `a call that needs it is ${fate}`;
    yield {
      path,
      item: `${kind} of ${first.name}: ${name}`,
      message: `${kind} names the argument ${quote(name)}, which ${someOf(names)} ${names.length > 1 ? "do" : "does"} not take, so ${effect}`,
      related: [{ ...first.in, label: "the tool is here" }],
      help:
        didYouMean(meant) ??
        `${quote(first.name)} takes ${known.length > 0 ? someOf(known) : "no arguments"}`,
    };
  }
}

export default defineRule({
  id: "AC909",
  name: "unknown-argument",
  severity: "warning",
  summary: "A condition or a measure names an argument that its tool does not take.",
  page,
  reads: ["table", "permissions", "sideEffects", "approvals"],
  needsSources: true,

  *check({ table, permissions, sideEffects, approvals }, { sources }) {
    if (!sources) return;
    const byName = groupByKeys(sources.tools, ({ name }) => [name]);
    const rows = table.bindings.filter(({ action }) => action);
    for (const { tool, allowIf, measures } of rows) {
      const tools = byName.get(tool) ?? [];
      if (allowIf) yield* unknownIn({ ...allowIf, use: "test", kind: "the allow_if", fate: "denied" }, tools);
      for (const measure of measures) {
        const kind = `the measure ${quote(measure.type)}`;
        yield* unknownIn({ ...measure, use: "measure", kind, fate: "denied" }, tools);
      }
    }

    const names = table.bindings.map(({ tool }) => tool);
    for (const test of table.tests) yield* typosIn(test, byName, names);

    const policy = new Policy({ permissions, sideEffects, constraints: [], approvals });
    const byApproval = groupByKeys(rows, ({ action }) =>
      policy.approvalsOf(policy.actionNamed(action?.value ?? "")?.declarations ?? []),
    );
    for (const approval of approvals) {
      const { condition: value, entryPath } = approval;
      if (value === undefined) continue;
      const tools = (byApproval.get(approval) ?? []).flatMap(({ tool }) => byName.get(tool) ?? []);
      const path = [...entryPath, "condition"];
      yield* unknownIn({ value, path, use: "test", kind: "the condition", fate: "held" }, tools);
    }
  },
});
