import { printable, quote } from "../../base/text/escape.js";
import { didYouMean, suggester, typos } from "../../base/text/nearest.js";
import { Coverage, unusedApprovals } from "../../contract/coverage.js";
import { allDeclarations } from "../../contract/declarations.js";
import { misspeltKeys } from "../../contract/ignored-keys.js";
import type { Contract, IgnoredKey } from "../../contract/model.js";
import { failingTests } from "../../contract/table/tests.js";
import { ContractValidationError } from "../errors.js";
import type { Warning } from "../warnings.js";

/** Without one of these keys, an agent may do more than its author meant. */
const CONTROLS = new Set([
  ...["approvals", "approval_points", "action", "before", "approver"],
  ...["constraints", "maximum", "minimum", "allowed"],
  ...["guardrails", "rate_limit", "budgets", "provisional"],
]);

/** Shorter verbs are often one letter apart on purpose, as `get` and `set` are. */
const MIN_VERB_LENGTH = 4;

/** This is no part of `loadFile`, since a past run of such a contract can still be traced. */
export function refuseLostControls(contract: Contract): void {
  const controls = contract.ignoredKeys.filter(({ key, meant = key }) => CONTROLS.has(meant));
  const lost = misspellingsIn(controls)[0] ?? misspeltApproval(contract);
  if (lost) throw new ContractValidationError(printable(`cannot enforce the contract: ${lost}`));
}

/** The parts of a contract that look like a control and are not one. */
export function* setupWarnings(contract: Contract): Generator<Warning> {
  for (const message of misspellingsIn(contract.ignoredKeys)) {
    yield { code: "MISSPELLED_KEY", severity: "medium", message };
  }
  for (const { message } of failingTests(contract)) yield { code: "FAILING_TEST", severity: "high", message };
  for (const { action } of unusedApprovals(contract)) {
    yield { code: "APPROVAL_COVERS_NOTHING", severity: "medium", message: holdsNothing(action) };
  }
}

const holdsNothing = (action: string) =>
  `the approval ${quote(action)} covers no declared action, so it holds nothing`;

const misspellingsIn = (ignoredKeys: readonly IgnoredKey[]) =>
  misspeltKeys({ ignoredKeys }).map(({ message, help }) => (help ? `${message}; ${help}` : message));

/** Describes an approval that is one typo from an action which nothing holds. */
function misspeltApproval(contract: Contract): string | undefined {
  const coverage = new Coverage(contract.approvals);
  const unheld = allDeclarations(contract).filter((declaration) => !coverage.covers(declaration));
  const nearest = suggester(unheld.flatMap(({ name, action }) => [name, action]));
  for (const { action } of unusedApprovals(contract)) {
    const meant = nearest(action) ?? "";
    const verb = meant.split(":").at(-1) ?? "";
    if (verb.length >= MIN_VERB_LENGTH && typos(action, meant) <= 1)
      return `${holdsNothing(action)}; ${didYouMean(meant)}`;
  }
  return undefined;
}
