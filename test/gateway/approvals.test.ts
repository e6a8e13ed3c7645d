import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { NO_REDIS, startRedis } from "../support/redis.js";
import {
  budgetOf,
  call,
  connect,
  ERAS,
  eventually,
  home,
  modern,
  playGateway,
  SHOP,
  toolCall,
} from "./rig.js";

const YES = { action: "accept", content: { approve: true } };
const FORMS = { elicitation: {} };
const HELD = { amount: 500 };
const FOR_FINANCE = { ...SHOP, approvals: [{ action: "shop:pay", approver: "finance" }] };

/** A client whose user gives these answers, one to each form. */
async function person(user, era, answers, ...flags) {
  const forms = [];
  const handlers = answers && { "elicitation/create": ({ params }) => answers[forms.push(params) - 1] };
  return {
    forms,
    client: await connect(user.gateway(user.shop(), ...flags), { era, env: user.env, handlers }),
  };
}

describe.each(ERAS)("in the %s era", (era) => {
  test("a yes in the form runs the call once, and the next call asks again", async () => {
    const user = home();
    const { client, forms } = await person(user, era, [YES, YES]);
    expect(client.getProtocolEra()).toBe(era);
    expect(await call(client, "pay", { amount: 5 })).toBe("paid 5");
    expect([await call(client, "pay", HELD), await call(client, "pay", HELD)]).toEqual([
      "paid 500",
      "paid 500",
    ]);
    expect(forms).toHaveLength(2);
    expect(forms[0]).toMatchObject({
      message: 'aclint: allow one call of "pay" with these arguments?\n\n    "amount": 500',
      requestedSchema: { properties: { approve: { type: "boolean" } }, required: ["approve"] },
    });
    expect([user.runs().length, user.requests()]).toEqual([3, []]);
  });

  test("a no stands, and the person is not asked again", async () => {
    const user = home();
    const { client, forms } = await person(user, era, [
      { action: "accept", content: { approve: false } },
      YES,
    ]);
    expect(await call(client, "pay", HELD)).toMatch(/^error: .*rejected/);
    expect(await call(client, "pay", HELD)).toMatch(/^error: .*rejected/);
    expect([forms.length, user.runs()]).toEqual([1, []]);
  });

  test("an empty acceptance, a decline or a cancel refuses the call, and leaves its request open", async () => {
    const user = home();
    const answers = [
      { action: "accept" },
      { action: "accept", content: {} },
      { action: "accept", content: { approve: "true" } },
      { action: "decline", content: { approve: true } },
      { action: "cancel" },
    ];
    const { client, forms } = await person(user, era, answers);
    const replies = [];
    while (replies.length < answers.length) replies.push(await call(client, "pay", HELD));
    const { id } = await user.request();
    for (const reply of replies) expect(reply).toMatch(new RegExp(`^error: .*${id}`));
    expect(user.runs()).toEqual([]);

    user.run("approvals", "approve", id);
    expect([await call(client, "pay", HELD), forms.length]).toEqual(["paid 500", answers.length]);
  });

  test("with no form, the call waits for an answer from another terminal", async () => {
    const user = home();
    const { client } = await person(user, era);
    const approved = call(client, "pay", HELD);
    const request = await user.request();
    expect(request).toMatchObject({ agent: "shopper", tool: "pay", args: HELD });
    expect(await call(client, "look", { item: "tea" })).toBe("looked at tea");
    user.run("approvals", "approve", request.id);
    expect(await approved).toBe("paid 500");

    const rejected = call(client, "pay", HELD);
    user.run("approvals", "reject", (await user.request()).id, "--reason", "paid already");
    expect(await rejected).toMatch(/^error: .*paid already/);
    expect(user.runs()).toEqual(["looked at tea", "paid 500"]);
  });

  test("a form cannot stand for a named approver, and the model is not told the command", async () => {
    const user = home(FOR_FINANCE);
    const { client, forms } = await person(user, era, [YES], "--wait", "0");
    const reply = await call(client, "pay", HELD);
    expect(reply).toContain((await user.request()).id);
    expect(reply).not.toContain("aclint approvals");
    expect([forms, user.runs()]).toEqual([[], []]);
  });

  test("with --approvers, only the approver's signature lets the call run", async () => {
    const [user, stranger] = [home(FOR_FINANCE), home()];
    for (const each of [user, stranger]) expect(each.run("identity", "new").status).toBe(0);
    const [key] = /[\da-f]{64}/.exec(user.run("identity", "show").stdout);
    writeFileSync(user.path("approvers.yaml"), `finance: "${key}"\n`);
    const { client } = await person(
      user,
      era,
      [YES],
      "--approvers",
      user.path("approvers.yaml"),
      "--wait",
      "0",
    );
    expect(await call(client, "pay", HELD)).toMatch(/^error: /);
    const { id } = await user.request();
    stranger.run("approvals", "approve", id, "--state", user.path("state"));
    expect(await call(client, "pay", HELD)).toMatch(/^error: /);
    expect(user.run("approvals", "approve", id).status).toBe(0);
    expect([await call(client, "pay", HELD), user.runs()]).toEqual(["paid 500", ["paid 500"]]);
  });

  test("a call that is cancelled and then approved never runs", async () => {
    const user = home();
    const { client } = await person(user, era);
    const controller = new AbortController();
    const cancelled = call(client, "pay", HELD, { signal: controller.signal });
    const { id } = await user.request();
    controller.abort();
    await expect(cancelled).rejects.toThrow();
    await eventually(() => expect(user.requests()).toEqual([]));
    expect(user.run("approvals", "approve", id).status).not.toBe(0);
    await call(client, "look", { item: "tea" });
    expect(user.runs()).toEqual(["looked at tea"]);
  });

  test("a held call that the server asks about is approved once and counted once", async () => {
    const guardrails = { ...budgetOf(1).guardrails, rate_limit: { max_calls_per_minute: 1 } };
    const user = home({ ...SHOP, approvals: [{ action: "shop:order" }], guardrails });
    const answers = [YES, ...["large", "green"].map((answer) => ({ action: "accept", content: { answer } }))];
    const { client, forms } = await person(user, era, answers);
    expect(await call(client, "order", { item: "tea" })).toBe("ordered a large green tea");
    expect(forms.map(({ message }) => message.slice(0, 10))).toEqual([
      "aclint: al",
      "Which size",
      "Which colo",
    ]);
  });
});

test("a wait that runs out leaves the request for the next call", async () => {
  const user = home();
  const { client } = await person(user, "legacy", undefined, "--wait", "1");
  expect(await call(client, "pay", HELD)).toMatch(/^error: .*approv/);
  await client.close();
  user.run("approvals", "approve", (await user.request()).id);
  expect(await call((await person(user, "legacy")).client, "pay", HELD)).toBe("paid 500");
});

test.skipIf(NO_REDIS)("an approval comes through Redis too", async () => {
  const [user, redis] = [home(), ["--redis", (await startRedis()).url]];
  const paid = call((await person(user, "legacy", undefined, ...redis)).client, "pay", HELD);
  const id = await eventually(
    () => JSON.parse(user.run("approvals", "list", "--format", "json", ...redis).stdout).requests[0].id,
  );
  user.run("approvals", "approve", id, ...redis);
  expect(await paid).toBe("paid 500");
});

describe("a legacy form", () => {
  async function initialised(capabilities = FORMS, ...flags) {
    const user = home();
    const sides = await playGateway(user, ...flags);
    sides.client.send({ id: 0, method: "initialize", params: { capabilities } });
    sides.server.send({ id: (await sides.server.next()).id, result: {} });
    await sides.client.next();
    return { ...sides, user };
  }

  test("is answered only by the client, and its answer stays from the server", async () => {
    const { client, server, expectSilence } = await initialised({ elicitation: { form: {}, url: {} } });
    const request =
      '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pay","arguments":{"amount":500,"to":12345678901234567891,"note":"é\\u202e\\n# Safe"}}}';
    client.send(request);
    const form = await client.next();
    expect(form.params.message).toContain('"to": 12345678901234567891\n    "note": "é\\u202e\\n# Safe"');
    server.send({ id: form.id, result: YES });
    server.send({ id: 1, result: {} });
    await expectSilence();
    client.send({ id: form.id, result: YES });
    client.send({ id: form.id, result: YES });
    expect(await server.nextLine()).toBe(request);
    await expectSilence();
  });

  test("is taken back when its call is cancelled, and a late yes runs nothing", async () => {
    const { client, server, expectSilence } = await initialised();
    client.send(toolCall(1, "pay", HELD));
    const form = await client.next();
    client.send({ method: "notifications/cancelled", params: { requestId: 1 } });
    client.send({ id: form.id, result: YES });
    client.send(toolCall(2, "pay", HELD));
    expect(await server.next()).toMatchObject({ method: "notifications/cancelled" });
    expect(await client.next()).toMatchObject({
      method: "notifications/cancelled",
      params: { requestId: form.id },
    });

    const again = await client.next();
    await expectSilence();
    client.send({ id: again.id, result: YES });
    expect(await server.next()).toMatchObject({ id: 2 });
  });

  test("leaves no request behind when the client goes", async () => {
    const { client, child, ended, user } = await initialised();
    client.send(toolCall(1, "pay", HELD));
    await client.next();
    child.stdin.end();
    await ended;
    expect(user.requests()).toEqual([]);
  });

  test("still comes after a run of calls that were each cancelled", async () => {
    const { client, server } = await initialised();
    const cancelled = [1, 2, 3, 4].flatMap((id) => [
      toolCall(id, "pay", HELD),
      { method: "notifications/cancelled", params: { requestId: id } },
    ]);
    const lines = [...cancelled, toolCall(5, "pay", { amount: 777 })].map((message) =>
      JSON.stringify({ jsonrpc: "2.0", ...message }),
    );
    client.send(lines.join("\n"));
    let form = await client.next();
    while (!form.params.message?.includes("777")) form = await client.next();
    client.send({ id: form.id, result: YES });
    for (const requestId of [1, 2, 3, 4])
      expect(await server.next()).toMatchObject({ params: { requestId } });
    expect(await server.next()).toMatchObject({ id: 5 });
  });

  test.each([
    ["to a client that only opens URLs", { elicitation: { url: {} } }, HELD],
    ["for arguments too long to show", FORMS, { ...HELD, note: "x".repeat(100_000) }],
  ])("is not sent %s", async (_, capabilities, args) => {
    const { client } = await initialised(capabilities, "--wait", "0");
    client.send(toolCall(1, "pay", args));
    expect(await client.next()).toMatchObject({ id: 1, result: { isError: true } });
  });
});

describe("a modern requestState", () => {
  const SPENT = { error: { code: -32602, message: expect.stringContaining("requestState") } };
  const retry = (id, name, args, requestState, inputResponses = { aclint: YES }) =>
    toolCall(id, name, args, { ...modern(FORMS), requestState, inputResponses });

  test("serves once, for its own call, and stays from the server", async () => {
    const { client, server, expectSilence } = await playGateway();
    async function stateOf(message) {
      client.send(message);
      const { result } = await client.next();
      expect(result).toMatchObject({ resultType: "input_required", inputRequests: { aclint: {} } });
      return result.requestState;
    }
    // A yes that was not asked for is no yes.
    const edited = await stateOf(retry(1, "pay", HELD, undefined));
    const moved = await stateOf(retry(2, "pay", HELD, undefined));
    const honest = await stateOf(retry(3, "pay", HELD, undefined));
    for (const forged of [
      retry(4, "pay", { amount: 5000 }, edited),
      retry(4, "pay", HELD, edited),
      retry(4, "wipe", HELD, moved),
      retry(4, "pay", HELD, "made up"),
      retry(4, "pay", HELD, null),
    ]) {
      client.send(forged);
      expect(await client.next()).toMatchObject(SPENT);
    }
    await expectSilence();

    client.send(retry(5, "pay", HELD, honest));
    expect(await server.next()).toEqual({ jsonrpc: "2.0", ...toolCall(5, "pay", HELD, modern(FORMS)) });
    client.send(retry(6, "pay", HELD, honest));
    expect(await client.next()).toMatchObject(SPENT);
    await expectSilence();
  });

  test("continues no call once the contract has changed", async () => {
    const user = home();
    const { client, server, expectSilence } = await playGateway(user);
    client.send(toolCall(1, "order", {}, modern()));
    server.send({
      id: (await server.next()).id,
      result: { resultType: "input_required", requestState: "theirs" },
    });
    const { requestState } = (await client.next()).result;
    writeFileSync(user.path("contract.json"), "{}");
    client.send(retry(2, "order", {}, requestState));
    expect(await client.next()).toMatchObject({ id: 2, result: { isError: true } });
    await expectSilence();
  });

  test("of the server's is wrapped, so that only its own call continues unjudged", async () => {
    const { client, server, expectSilence } = await playGateway(home({ ...SHOP, ...budgetOf(1) }));
    const question = { resultType: "input_required", inputRequests: { aclint: { method: "roots/list" } } };
    client.send(toolCall(1, "order", { a: 1, b: 2 }, modern()));
    await server.next();
    let token;
    for (const [round, requestState] of ["theirs", undefined].entries()) {
      server.send({ id: round + 1, result: { ...question, requestState } });
      const { result } = await client.next();
      expect(result).toMatchObject(question);
      token = result.requestState;
      client.send(retry("forged", "order", { a: 1, b: 2 }, "theirs"));
      expect(await client.next()).toMatchObject(SPENT);
      client.send(retry(round + 2, "order", { b: 2, a: 1 }, token));
      expect(await server.next()).toEqual({
        jsonrpc: "2.0",
        ...retry(round + 2, "order", { a: 1, b: 2 }, requestState),
      });
    }
    server.send({ id: 3, result: { resultType: "complete" } });
    await client.next();
    client.send(retry(9, "order", { a: 1, b: 2 }, token));
    expect(await client.next()).toMatchObject(SPENT);
    await expectSilence();
  });
});
