// The tool table: which tools can be called, as what, and which code is checked against them.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { quote } from "../../base/text/escape.js";
import type { Use } from "../../contract/cel/check.js";
import { canonicalExpression, flawOf } from "../../contract/condition.js";
import { groupByKeys } from "../../base/group.js";
import {
  ANSWERS,
  type Binding,
  type Contract,
  type Stated,
  TABLE_KEY,
  type ToolTable,
} from "../../contract/model.js";
import { type BoundTool, Policy, type ToolDenial } from "../../contract/policy.js";
import { identityOf } from "../../contract/table/bindings.js";
import { isGenerated, isTest } from "../../repository/source-files.js";
import { type Difference, keyed } from "../change.js";
import { fromTo, named, requested } from "../wording.js";

type RowChange = Pick<Difference, "direction" | "message" | "path">;

export function* compareTables(before: Contract, after: Contract): Generator<Difference> {
  const [old, current] = [before.table, after.table];
  if (!old.declared && !current.declared) return;
  const aboutTable = { direction: "unclear", kind: "table", subject: TABLE_KEY } as const;
  // The enforcer then denies every `callTool`, but an agent may simply have stopped going through it.
  if (!current.declared) {
    yield {
      ...aboutTable,
      path: [],
      message: "the tool table is gone, so no tool is bound and no code is checked against the contract",
    };
    return;
  }
  const [violation] = current.violations;
  if (!violation) {
    yield* compareSources(old, current);
    yield* compareRows(before, after);
    yield* compareTests(old, current);
  } else if (old.violations.length === 0) {
    yield {
      ...aboutTable,
      path: violation.path,
      message: `the tool table is malformed, so it cannot be compared: ${violation.message}`,
    };
  } else {
    yield* compareSources(old, current);
  }
}

function* compareRows(before: Contract, after: Contract): Generator<Difference> {
  const [old, current] = [new Policy(before), new Policy(after)];
  const rows = keyed(after.table.bindings, ({ tool }) => tool);
  for (const tool of new Set([...rows.keys(), ...before.table.bindings.map((row) => row.tool)])) {
    const [was, now] = [old.bindingOf(tool), current.bindingOf(tool)];
    const path = rows.get(tool)?.path ?? [TABLE_KEY, "tools"];
    const subject = `the tool ${named(tool)}`;
    const about = { kind: "binding", subject: tool } as const;
    if ("decision" in now) {
      if (!("decision" in was))
        yield { direction: "narrows", ...about, path, message: `${subject} is now ${stateOf(now)}` };
    } else if ("decision" in was) {
      const message = `${subject} was ${stateOf(was)}, and is now bound to ${requested(now)}`;
      yield { direction: "widens", ...about, path, message };
    } else {
      const changes = [compareAction(subject, was, now), compareAllowIf(subject, was.binding, now.binding)];
      for (const change of [...changes, ...compareMeasures(subject, was.binding, now.binding)]) {
        if (change) yield { ...change, ...about };
      }
    }
  }
}

/** A test that expects a call to be stopped guards the contract, so to lose one loosens a check. */
function* compareTests(before: ToolTable, after: ToolTable): Generator<Difference> {
  const byTool = groupByKeys(after.tests, ({ tool }) => [tool]);
  for (const { tool, args, user, expect } of before.tests) {
    const same = (byTool.get(tool) ?? []).filter(
      (test) => test.user === user && isDeepStrictEqual(test.args, args),
    );
    if (expect === "allowed" || same.some((test) => ANSWERS.indexOf(test.expect) >= ANSWERS.indexOf(expect)))
      continue;
    const [weaker] = same;
    yield {
      direction: "unclear",
      kind: "table",
      subject: "tests",
      path: weaker?.path ?? [TABLE_KEY, "tests"],
      message: `the test that a call of ${named(tool)} is ${expect} ${weaker ? `now expects it to be ${weaker.expect}` : "is gone"}`,
    };
  }
}

const stateOf = ({ reason }: ToolDenial) => (reason === "refused-tool" ? "refused" : "denied");

function compareAction(subject: string, was: BoundTool, now: BoundTool): RowChange | undefined {
  const path = now.binding.action?.path ?? [];
  if (was.action !== now.action && identityOf(was) !== identityOf(now))
    return {
      direction: "unclear",
      path,
      message: `${subject} was bound to ${requested(was)}, and is now bound to ${requested(now)}`,
    };
  if (was.type === now.type) return undefined;
  return now.type === "permission"
    ? {
        direction: "widens",
        path,
        message: `${subject} is no longer a side effect, so the budget does not count it`,
      }
    : { direction: "narrows", path, message: `${subject} is now a side effect` };
}

function compareAllowIf(
  subject: string,
  { allowIf: was }: Binding,
  { allowIf: now, path }: Binding,
): RowChange | undefined {
  if (was && now) {
    if (meaningOf([was], "test") === meaningOf([now], "test")) return undefined;
    return {
      direction: "unclear",
      path: now.path,
      message: `the allow_if of ${subject} changed ${fromTo(was.value, now.value)}`,
    };
  }
  if (was)
    return { direction: "widens", path, message: `${subject} no longer has to meet ${quote(was.value)}` };
  return (
    now && { direction: "narrows", path: now.path, message: `${subject} now has to meet ${quote(now.value)}` }
  );
}

/** Even a new measure is unclear, because it takes the place of the argument of that name. */
function* compareMeasures(subject: string, was: Binding, now: Binding): Generator<RowChange> {
  const byType = ({ measures }: Binding) => groupByKeys(measures, ({ type }) => [type]);
  const [old, current] = [byType(was), byType(now)];
  const written = (group: readonly Stated<string>[] | undefined) =>
    group?.map(({ value }) => value).join(" and ");
  for (const type of new Set([...current.keys(), ...old.keys()])) {
    const [from, to] = [old.get(type), current.get(type)];
    if (meaningOf(from ?? [], "measure") === meaningOf(to ?? [], "measure")) continue;
    const message = `the measure ${named(type)} of ${subject} changed ${fromTo(written(from), written(to))}`;
    yield { direction: "unclear", path: to?.[0]?.path ?? now.path, message };
  }
}

/** Text that two groups of expressions share only if they give the same answers. */
function meaningOf(expressions: readonly Stated<string>[], use: Use): string {
  const each = expressions.map(
    ({ value }) => `${flawOf(value, use) ? "flawed" : "CEL"} ${canonicalExpression(value, use)}`,
  );
  return JSON.stringify(each.sort());
}

/** Code that leaves `sources` can gain a tool without a finding. More sources are no change. */
function* compareSources(before: ToolTable, after: ToolTable): Generator<Difference> {
  const [old, current] = [sourcesOf(before), sourcesOf(after)];
  const about = { direction: "unclear", kind: "table", subject: "sources" } as const;
  for (const source of old.included) {
    if (isCovered(source, current.included)) continue;
    const message = `${quote(source)} is no longer among the sources, so its tools may go unchecked`;
    yield { ...about, path: [TABLE_KEY, "sources"], message };
  }
  for (const [source, path] of old.included.size > 0 ? current.excluded : []) {
    if (!old.excluded.has(source))
      yield {
        ...about,
        path,
        message: `${quote(source)} is now left out of the sources, so its tools go unchecked`,
      };
  }
}

function sourcesOf({ sources }: ToolTable) {
  const tidy = (path: string) => posix.normalize(`${path}/`).slice(0, -1);
  const wanted = sources.filter(({ value }) => !value.startsWith("!")).map(({ value }) => tidy(value));
  const excluded = sources.filter(({ value }) => value.startsWith("!"));
  return {
    // With exclusions alone, the search starts from the contract's folder.
    included: new Set(wanted.length === 0 && excluded.length > 0 ? ["."] : wanted),
    excluded: new Map(excluded.map(({ value, path }) => [tidy(value.slice(1)), path])),
  };
}

/** Whether a source, or a folder whose search would reach it, is among `sources`. */
function isCovered(source: string, sources: ReadonlySet<string>): boolean {
  const segments = source.split("/");
  return (
    sources.has(source) ||
    segments.some((_, depth) => {
      const [folder, rest] = [segments.slice(0, depth).join("/"), segments.slice(depth).join("/")];
      const isSkipped = [rest, `${rest}/`].some((path) => isTest(path) || isGenerated(path));
      return sources.has(depth === 0 ? "." : folder) && !isSkipped && !/^(?:\.\.)?(?:\/|$)/.test(rest);
    })
  );
}
