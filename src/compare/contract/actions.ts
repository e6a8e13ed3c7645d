// Permissions, side effects and approvals: each request that the two sides' policies answer differently.
import { Policy } from "../../contract/policy.js";
import { groupByKeys } from "../../base/group.js";
import type { Contract, Declaration, Declarations } from "../../contract/model.js";
import { quote } from "../../base/text/escape.js";
import { type Difference, keyed, split, type Topic } from "../change.js";
import { ApprovalComparer } from "./approvals.js";
import { compareSentences, sentenceText } from "./sentences.js";
import { flattened, fromTo, named, requested } from "../wording.js";

const SECTIONS = [
  { section: "permissions", type: "permission", key: "permissions", noun: "permission" },
  { section: "sideEffects", type: "side_effect", key: "side_effects", noun: "side effect" },
] as const;

export function* compareActions(before: Contract, after: Contract): Generator<Difference> {
  const policies = { before: new Policy(before), after: new Policy(after) };
  const approvals = new ApprovalComparer(policies, { before: before.approvals, after: after.approvals });

  for (const { section, type, key, noun } of SECTIONS) {
    const [old, current] = [before[section].declared, after[section].declared];
    const prose = (all: readonly Declaration[]) =>
      keyed(
        all.filter(({ sentence }) => sentence),
        nameOf,
      );
    const { removed, added } = split(prose(old), prose(current));
    const reworded = new Set([...removed, ...added].map(nameOf));
    // Respacing a sentence is no change, unless an approval covered it: that matches only the exact text.
    const oldText = (one: Declaration) =>
      policies.before.approvalsOf([one]).length > 0 ? `held ${one.name}` : sentenceText(one.name);
    const rewritten = split(
      keyed(removed, oldText),
      keyed(added, ({ name }) => sentenceText(name)),
    );
    yield* compareSentences({ kind: type, noun }, "widens", rewritten.removed, rewritten.added, [key]);
    for (const { text, path } of split(unreadEntries(before[section]), unreadEntries(after[section])).added) {
      yield {
        direction: "unclear",
        kind: type,
        subject: text,
        path,
        message: `the ${noun} ${quote(text)} is new, in a form that cannot be read`,
      };
    }

    function* compareRequest(action: string): Generator<Difference> {
      const request = { action, type };
      const [was, now] = [
        policies.before.declarationsOf(action, type),
        policies.after.declarationsOf(action, type),
      ];
      const path = now[0]?.path ?? [key];
      if (was.length > 0 && now.length > 0) {
        yield* approvals.compare(request, path);
        yield* compareIrreversibleAndScope(
          { kind: type, subject: action },
          was,
          now,
          before.provisional === true,
        );
      } else if (![...was, ...now].every(({ name }) => reworded.has(name))) {
        const held = approvals.isHeld(request);
        const [direction, outcome] =
          now.length > 0
            ? (["widens", `was denied, and now runs ${held ? "with" : "without"} approval`] as const)
            : (["narrows", "is now denied"] as const);
        yield {
          direction,
          kind: type,
          subject: action,
          path,
          witness: request,
          message: `${requested(request)} ${outcome}`,
        };
      }
    }

    const all = [...current, ...old];
    const byName = new Map([...new Set(all.map(nameOf))].map((name) => [name, [...compareRequest(name)]]));
    for (const differences of byName.values()) yield* differences;
    // A short name such as `send` can mean several declarations, so its answer can change when theirs do not.
    // It is reported only in a direction that its full names have not been.
    for (const [shortName, fitting] of groupByKeys(all, ({ shortName }) => (shortName ? [shortName] : []))) {
      if (byName.has(shortName)) continue;
      const reported = new Set(
        fitting.flatMap(({ name }) => byName.get(name) ?? []).map(({ direction }) => direction),
      );
      yield* [...compareRequest(shortName)].filter(
        ({ direction }) => !reported.has(direction) && (direction !== "unclear" || reported.size === 0),
      );
    }
  }
}

const nameOf = ({ name }: Declaration) => name;

/** Entries that declare no action but have keys of their own, such as `{ github: read, slack: write }`. */
function unreadEntries({ inert }: Declarations) {
  return keyed(
    inert.flatMap(({ text, path }) => (text === undefined ? [] : [{ text, path }])),
    ({ text }) => text,
  );
}

function* compareIrreversibleAndScope(
  topic: Topic,
  was: readonly Declaration[],
  now: readonly Declaration[],
  draft: boolean,
): Generator<Difference> {
  const action = topic.subject;
  const about = { ...topic, path: now[0]?.path ?? [] };
  // `irreversible` and `scope` are reported under the full name, and not again under the short one.
  const own = (of: readonly Declaration[]) => of.filter(({ name }) => name === action);
  const marks = (of: readonly Declaration[]) => ({
    marked: own(of).some(({ markedIrreversible }) => markedIrreversible),
    // A draft also holds an action for a word in its name or description, such as "delete".
    held: draft && of.some(({ irreversible }) => irreversible),
  });
  const [old, current] = [marks(was), marks(now)];
  if ((old.marked && !current.marked) || (old.held && !current.held)) {
    yield { direction: "widens", ...about, message: `${named(action)} is no longer marked irreversible` };
  } else if (old.marked !== current.marked || old.held !== current.held) {
    yield { direction: "narrows", ...about, message: `${named(action)} is now marked irreversible` };
  }

  const scopes = (of: readonly Declaration[]) =>
    [...new Set(own(of).map(({ scope }) => flattened(scope)))].sort().join(", ") || undefined;
  if (scopes(was) !== scopes(now)) {
    yield {
      direction: "unclear",
      ...about,
      message: `the scope of ${named(action)} changed ${fromTo(scopes(was), scopes(now))}`,
    };
  }
}
