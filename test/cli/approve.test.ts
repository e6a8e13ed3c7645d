import { dirname } from "node:path";
import { expect, test } from "vitest";
import { contractFile, fileAgent, times } from "../enforce/agent.js";
import { aclint } from "../support/project.js";

function approver() {
  const file = contractFile();
  const run = (...args) => aclint(args, { cwd: dirname(file), env: { ACLINT_HOME: dirname(file) } });
  return { file, run, approve: (...args) => run("approve", ...args, "--contract", "contract.yaml") };
}

test("what it signs, an enforcer that knows the key accepts", async () => {
  const { file, run, approve } = approver();
  const { pubkey } = JSON.parse(run("identity", "new", "--format", "json").stdout);
  const options = { now: Date.now, approvers: { lead: pubkey, finance: pubkey } };
  const { enforcer, ask } = await fileAgent(file, options);

  const bound = approve("bank.pay", "--args", '{"to": "Zoë", "amount": 1200.0, "id": 9007199254740993}');
  expect(bound).toMatchObject({ status: 0, stderr: expect.stringContaining("exactly those args") });
  await enforcer.acceptSigned(bound.stdout);
  const args = { amount: 1200, to: "Zoë", id: 9007199254740993n };
  expect(await ask("pay", { ...args, id: args.id - 1n })).toBe("PENDING");
  expect(await times(2, () => ask("pay", args))).toEqual(["ALLOWED", "PENDING"]);

  const unbound = approve("merge");
  expect(unbound.stderr).toContain("ANY args");
  await enforcer.acceptSigned(unbound.stdout);
  expect(await ask("merge", { pull: 1 })).toBe("ALLOWED");

  await enforcer.acceptSigned(approve("--reset-cadence").stdout);
  expect(enforcer.getAuditLog().at(-1)).toMatchObject({ action: "(cadence reset)", decision: "ALLOWED" });
});

test.each([
  [["marge"], 'does not declare "marge"; did you mean "merge"?'],
  [["comment"], "needs no approval"],
  [["merge", "--args", ""], "--args must be JSON"],
  [["pay", "--args", '{"amount": 1, "amount": 1e6}'], 'duplicate key "amount"'],
  [["pay", "--args", '{"amount": NaN}'], "--args must be strict JSON"],
  [["merge", "--reset-cadence"], "takes no action"],
  [[], "name the action"],
  [["merge"], "run aclint identity new"],
])("%j signs nothing", (args, message) => {
  expect(approver().approve(...args)).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
