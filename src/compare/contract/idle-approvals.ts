// Approvals that cover nothing. `decide` cannot speak for these, but the people who read a contract go by them.
import { idleApprovals } from "../../contract/coverage.js";
import type { Approval, Contract } from "../../contract/model.js";
import { type Difference, keyed, split } from "../change.js";
import { compareSentences, gistOf } from "./sentences.js";
import { flattened, named } from "../wording.js";

export function* compareIdleApprovals(before: Contract, after: Contract): Generator<Difference> {
  const [old, current] = [idleIn(before), idleIn(after)];
  const section = [after.version === "1" ? "approval_points" : "approvals"];
  const sentences = split(proseOf(old), proseOf(current));
  yield* compareSentences(
    { kind: "approval", noun: "approval" },
    "narrows",
    sentences.removed,
    sentences.added,
    section,
  );

  const required = ({ approvals }: Contract) =>
    keyed(
      approvals.filter((one) => one.required && !one.sentence && one.action),
      ({ action }) => action,
    );
  const { removed, added } = split(required(before), required(after));
  const switchedOff = keyed(
    after.approvals.filter(({ required: on }) => !on),
    ({ action }) => action,
  );
  // One that went as another came was renamed, and what that does to requests is told elsewhere.
  for (const { action } of removed.filter((one) => old.has(one))) {
    const off = switchedOff.get(action);
    const message = `the approval for ${named(action)}, which covers no declared action, is ${off ? "switched off" : "gone"}`;
    if (off || added.length === 0)
      yield {
        direction: "widens",
        kind: "approval",
        subject: action,
        path: off ? [...off.entryPath, "required"] : section,
        message,
      };
  }
  for (const { action, path } of removed.length === 0 ? added.filter((one) => current.has(one)) : []) {
    yield {
      direction: "narrows",
      kind: "approval",
      subject: action,
      path,
      message: `the approval for ${named(action)} is new, but covers no declared action`,
    };
  }
}

function idleIn({ approvals, permissions, sideEffects }: Contract): Set<Approval> {
  return new Set(idleApprovals(approvals, [...permissions.declared, ...sideEffects.declared]));
}

function proseOf(approvals: ReadonlySet<Approval>) {
  const prose = [...approvals]
    .filter(({ sentence }) => sentence)
    .map(({ action, approver, condition, path }) => ({
      name: [gistOf(action), approver, condition].filter(Boolean).join(", "),
      path,
    }));
  return keyed(prose, ({ name }) => flattened(name) ?? "");
}
