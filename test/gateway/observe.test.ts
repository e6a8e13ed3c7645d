import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { toolList } from "../support/tools.js";
import { budgetOf, call, connect, ERAS, home, playGateway, SHOP, toolCall } from "./rig.js";

const decisionsIn = (user) =>
  user
    .linesOf("audit.jsonl")
    .map((line) => JSON.parse(line))
    .flatMap(({ tool, action, decision, code, observed }) =>
      decision ? [[tool ?? action, code ?? decision, observed]] : [],
    );

test.each(ERAS)("an observing gateway hides and stops nothing for a %s client", async (era) => {
  const user = home({ ...SHOP, ...budgetOf(1) });
  const command = user.gateway(user.shop(), "--observe", "--audit", user.path("audit.jsonl"));
  const client = await connect(command, {
    era,
    env: user.env,
    handlers: { "elicitation/create": () => expect.unreachable() },
  });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("wipe");
  await call(client, "pay", { amount: 500 });
  await call(client, "pay", { amount: 1 });
  await call(client, "pay", { amount: 2, AMOUNT: 3 });
  await call(client, "pay", { amount: 4 });
  await call(client, "wipe");
  expect((await client.readResource({ uri: "shop://prices" })).contents[0].text).toBe("tea: 3");
  await client.close();

  expect(user.runs()).toEqual(["paid 500", "paid 1", "paid 2", "paid 4", "wiped"]);
  expect(decisionsIn(user)).toEqual([
    ["pay", "APPROVAL_PENDING", true],
    ["pay", "ALLOWED", true],
    ["pay", "REFUSED_TOOL", true],
    ["pay", "OVER_BUDGET", true],
    ["wipe", "REFUSED_TOOL", true],
    ["mcp:resources", "UNDECLARED_ACTION", true],
  ]);
  expect(existsSync(user.path("state"))).toBe(false);
});

test("it says that it stops nothing, keeps a log unasked, and passes what it would refuse", async () => {
  const user = home();
  const { client, server, ended } = await playGateway(user, "--observe");
  client.send({ id: 1, method: "initialize", params: { capabilities: { roots: {} } } });
  expect((await server.next()).params.capabilities).toEqual({ roots: {} });
  server.send({ id: 1, result: { capabilities: { prompts: {} } } });
  expect((await client.next()).result.capabilities).toEqual({ prompts: {} });
  for (const message of [{ id: 2, method: "skills/get" }, toolCall(3, "unheard-of", {})]) {
    client.send(message);
    expect(await server.next()).toMatchObject(message);
    server.send({ id: message.id, result: {} });
    await client.next();
  }
  client.output.end();
  const { stderr } = await ended;
  expect(stderr).toMatch(/OBSERVING.*stops nothing/);
  expect(stderr).toContain('only observed: the gateway does not pass "skills/get"');
  expect(readdirSync(user.path("audit"))).toHaveLength(1);
});

test("a tool that is not as it was pinned runs, and stays denied under any contract", async () => {
  const user = home(SHOP, {
    "pin.json": toolList("look"),
    "next.json": JSON.stringify({ ...SHOP, domain: "next" }),
  });
  const flags = [
    "--observe",
    "--audit-args",
    "--audit",
    user.path("audit.jsonl"),
    "--pin",
    user.path("pin.json"),
  ];
  const client = await connect(user.gateway(user.shop(), ...flags), { env: user.env });
  expect(await call(client, "look", { item: "tea" })).toBe("looked at tea");
  await client.close();
  expect(JSON.parse(user.linesOf("audit.jsonl")[0]).args).toEqual({ item: "tea" });
  expect(user.run("trace", "audit.jsonl", "--contract", "next.json").stdout).toMatch(
    /would deny 1 and hold 0\n$/,
  );
});

test("a trace refuses the arguments that the gateway would refuse under the new contract", async () => {
  const strict = {
    ...SHOP,
    "x-aclint": { tools: { look: { action: "shop:read", allow_if: "item == 'tea'" } } },
  };
  const user = home(SHOP, { "strict.json": JSON.stringify(strict) });
  const client = await connect(
    user.gateway(user.shop(), "--audit-args", "--audit", user.path("audit.jsonl")),
    { env: user.env },
  );
  await call(client, "look", { item: "tea" });
  await call(client, "look", { item: "tea", Item: "gold" });
  await client.close();
  expect(user.run("trace", "audit.jsonl", "--contract", "strict.json").stdout).toMatch(
    /could misread[^]*would deny 1 and hold 0\n$/,
  );
});
