import { quote } from "../../base/text/escape.js";
import type { CallTest, Contract } from "../model.js";
import { Policy, type ToolVerdict } from "../policy.js";

type Tested = Pick<
  Contract,
  "table" | "permissions" | "sideEffects" | "approvals" | "constraints" | "provisional"
>;

const ANSWER_OF = { ALLOWED: "allowed", PENDING: "held", DENIED: "denied" } as const;

/** The tests that the contract answers otherwise. A malformed table denies every call, which says nothing of them. */
export function failingTests(contract: Tested): { test: CallTest; message: string }[] {
  const { tests, violations } = contract.table;
  if (tests.length === 0 || violations.length > 0) return [];
  const policy = new Policy(contract, contract.provisional ? "draft" : "full");
  return tests.flatMap((test) => {
    const verdict = policy.decideTool(test.tool, test.args, test.user);
    const answer = ANSWER_OF[verdict.decision];
    if (answer === test.expect) return [];
    const message = `a test expects a call of ${quote(test.tool)} to be ${test.expect}, and it is ${answer}: ${reasonFor(verdict)}`;
    return { test, message };
  });
}

function reasonFor(verdict: ToolVerdict): string {
  if (verdict.decision === "DENIED") return verdict.message;
  if (verdict.decision === "ALLOWED") return "it meets its row of the table, and no approval holds it";
  const [approval] = verdict.approvals;
  if (!approval) return "a draft holds every irreversible action";
  const error = verdict.conditionError
    ? `, as a condition cannot be evaluated: ${verdict.conditionError}`
    : "";
  return `the approval ${quote(approval.action)} applies${error}`;
}
