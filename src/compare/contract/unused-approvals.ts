// Approvals that cover no declared action. They change no decision, but people who read the contract rely on them.
import { unusedApprovals } from "../../contract/coverage.js";
import type { Approval, Contract } from "../../contract/model.js";
import { type Difference, keyed, split } from "../change.js";
import { compareSentences, sentenceText } from "./sentences.js";
import { flattened, named } from "../wording.js";

export function* compareUnusedApprovals(before: Contract, after: Contract): Generator<Difference> {
  const [old, current] = [unusedIn(before), unusedIn(after)];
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
  // If one approval was removed and another added, treat it as a rename. actions.ts reports any effect on requests.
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

function unusedIn(contract: Contract): Set<Approval> {
  return new Set(unusedApprovals(contract));
}

function proseOf(approvals: ReadonlySet<Approval>) {
  const prose = [...approvals]
    .filter(({ sentence }) => sentence)
    .map(({ action, approver, condition, path }) => ({
      name: [sentenceText(action), approver, condition].filter(Boolean).join(", "),
      path,
    }));
  return keyed(prose, ({ name }) => flattened(name) ?? "");
}
