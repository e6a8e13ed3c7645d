import { expect, test } from "vitest";
import { agent } from "./agent.js";

const enforcerWith = (allow_if, condition) =>
  agent({
    approvals: condition && [{ action: "bank:pay", condition }],
    "x-aclint": { tools: { pay: { action: "bank:pay", allow_if } } },
  }).enforcer;

async function outcomeOf(enforcer, args, user) {
  const code = await enforcer.callTool("pay", args, () => "ran", { user }).catch((error) => error.code);
  expect(enforcer.previewTool("pay", args, { user }).error?.code ?? "ran").toBe(code);
  return code;
}

test.each([
  ["user() == owner", { owner: "ada" }, "ada", "ran"],
  ["user() == owner", { owner: "ada" }, "bob", "ARGUMENTS_NOT_ALLOWED"],
  ["user() == owner", { owner: "ada", user: "ada", "user()": "ada" }, undefined, "ARGUMENTS_NOT_ALLOWED"],
  ["user() == owner", { owner: "" }, "", "ARGUMENTS_NOT_ALLOWED"],
  ['user() != "eve"', {}, undefined, "ARGUMENTS_NOT_ALLOWED"],
  ['amount < 5 || user() == "ada"', { amount: 1 }, undefined, "ARGUMENTS_NOT_ALLOWED"],
  ['user == "bob" && user().endsWith("@shop.test")', { user: "bob" }, "ada@shop.test", "ran"],
  ["owners.all(user, user == user())", { owners: ["bob"] }, "ada", "ARGUMENTS_NOT_ALLOWED"],
])("allow_if %s with %j for %j: %s", async (allowIf, args, user, expected) => {
  expect(await outcomeOf(enforcerWith(allowIf), args, user)).toBe(expected);
});

test("an approval is waived for a known caller alone, in callTool and in decide", async () => {
  const enforcer = enforcerWith(undefined, 'user() != "ada"');
  for (const [user, expected] of [
    ["ada", "ran"],
    ["bob", "APPROVAL_PENDING"],
    [undefined, "APPROVAL_PENDING"],
  ]) {
    expect(await outcomeOf(enforcer, {}, user)).toBe(expected);
    expect((await enforcer.decide("bank:pay", "side_effect", { user })).error?.code ?? "ran").toBe(expected);
  }
});

test("the enforcer warns of a test that its contract fails", () => {
  const tests = [{ tool: "pay", args: { amount: 5000 }, expect: "allowed" }];
  expect(agent({ "x-aclint": { tools: { pay: "bank:pay" }, tests } }).warnings).toMatchObject([
    { code: "FAILING_TEST" },
  ]);
});
