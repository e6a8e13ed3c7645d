import { existsSync, readdirSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { aclint, project } from "../support/project.js";
import { call, connect, eventually, EVERYTHING, home, playGateway, SHOP, start, toolCall } from "./rig.js";

const script = (code) => [process.execPath, "-e", code];

const draft = { ...SHOP, provisional: true };
const withTools = (tools) => ({ ...SHOP, "x-aclint": { tools } });

test.each([
  ["a draft", draft, [], /draft.*provisional/],
  [
    "a lint error",
    { ...SHOP, side_effects: [...SHOP.side_effects, "db:drop"], permissions: ["*"] },
    [],
    /contract\.json:1:\d+: .*\[AC\d+\]/,
  ],
  ["an undeclared action", withTools({ look: "shop:raed" }), [], /shop:raed.*AC905/],
  ["a malformed table", withTools({ look: true }), [], /AC905/],
  ["a missing pin", SHOP, ["--pin", "none.json"], /cannot use .*none\.json/],
  ["a pin that lists no tools", SHOP, ["--pin", "contract.json"], /not a list of tools/],
  ["a pin and none", SHOP, ["--pin", "tools.json", "--no-pin"], /choose one/],
  ["approvers with no keys", SHOP, ["--approvers", "approvers.yaml"], /public key/],
  ["an audit file that cannot be written", SHOP, ["--audit", "."], /cannot open the audit file/],
  ["two stores", SHOP, ["--state", "a", "--redis", "redis://127.0.0.1:1"], /choose one/],
  ["an empty flag", SHOP, ["--approvers", ""], /--approvers must not be empty/],
  ["a wait that is no number", SHOP, ["--wait", "1m"], /--wait must be a whole number/],
])("it will not start the server with %s", (_, contract, flags, message) => {
  const user = home(contract, { "approvers.yaml": "version: 1\nfinance: Ada" });
  const server = script('fs.writeFileSync("started", "")');
  expect(user.run(...user.gateway(server, ...flags).slice(2))).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(user.path("started"))).toBe(false);
});

test.each([
  [{ allow_if: "user() == owner" }, true],
  [{ measures: { amount: 'user() == "ada" ? 0 : amount' } }, true],
  [{ allow_if: 'note != "user()"' }, false],
])("it says at the start whether a tool needs a user: %j", async (row, isSaid) => {
  const constraints = [{ type: "amount", maximum: 500 }];
  const user = home({ ...SHOP, constraints, "x-aclint": { tools: { pay: { action: "shop:pay", ...row } } } });
  const { client, ended } = await playGateway(user);
  client.output.end();
  expect((await ended).stderr.includes("the gateway names no user")).toBe(isSaid);
});

test("a relative contract that is missing is named in full", () => {
  const cwd = project();
  expect(aclint(["mcp", "run", "--contract", "c.yaml", "--", "x"], { cwd }).stderr).toContain(
    `${cwd}/c.yaml`,
  );
  expect(aclint(["mcp", "run", "--", "x"], { cwd }).stderr).toContain("--contract FILE");
});

test("it needs none of the code in sources, writes nothing where it is started, and keeps state under the user's home", async () => {
  const contract = { ...SHOP, "x-aclint": { ...SHOP["x-aclint"], sources: ["src", "gone"] } };
  const [user, cwd] = [home(contract, { "src/agent.js": "export const tools = {" }), project()];
  const client = await connect(user.gateway(user.shop()), { cwd, env: { HOME: user.folder } });
  const paid = call(client, "pay", { amount: 500 });
  const approvals = (...args) => aclint(["approvals", ...args], { env: { HOME: user.folder } }).stdout;
  approvals(
    "approve",
    await eventually(() => JSON.parse(approvals("list", "--format", "json")).requests[0].id),
  );
  expect(await paid).toBe("paid 500");
  expect([readdirSync(cwd), existsSync(user.path(".aclint/state/data.mdb"))]).toEqual([[], true]);
});

test("if the server dies, its last words arrive, open calls get an error, and the gateway exits", async () => {
  const user = home();
  const { client, server, ended } = await playGateway(user);
  client.send(toolCall("held", "pay", { amount: 500 }));
  for (const id of ["answered", "open"]) client.send(toolCall(id, "look", {}));
  await server.next();
  await server.next();
  server.send("Traceback (most recent call last):");
  server.send({ id: "answered", result: {} });
  server.output.end();

  const error = { code: -32603, message: "aclint: the server exited with status 3" };
  expect([await client.next(), await client.next(), await client.next()]).toMatchObject([
    { id: "answered", result: {} },
    { id: "held", error },
    { id: "open", error },
  ]);
  expect(await client.nextLine()).toBeUndefined();
  expect(await ended).toEqual({
    status: 2,
    stderr: expect.stringMatching(/Traceback[^]*exited with status 3/),
  });
  expect(user.requests()).toEqual([]);
});

test("a line from the server that is past the limit ends it", async () => {
  const user = home();
  const server = script('process.stdin.once("data", () => process.stdout.write("x".repeat(65 * 2 ** 20)))');
  const { client, ended } = start(user.gateway(server), user.env);
  client.send(toolCall(1, "look", {}));
  expect(await client.next()).toMatchObject({
    id: 1,
    error: { message: expect.stringContaining("more than 64 MiB") },
  });
  expect((await ended).status).toBe(2);
});

test.each([
  ["closes its end", (child) => child.stdin.end()],
  ["sends SIGTERM", (child) => child.kill("SIGTERM")],
])("if the client %s, even a stubborn server behind a shell goes", async (_, leave) => {
  const user = home();
  const stubborn = script(`
    process.on("SIGTERM", () => console.error("not leaving"));
    setTimeout(() => {}, 100_000);
    console.log(JSON.stringify({ jsonrpc: "2.0", method: "ready" }));`);
  const { child, client, ended } = start(
    user.gateway(["sh", "-c", 'trap : TERM; "$@"; exit', "sh", ...stubborn]),
    user.env,
  );
  await client.next();
  leave(child);
  // The server shares the gateway's stderr, so that ends only when both have gone.
  expect((await ended).status).toBe(0);
});

test("SIGTERM ends a gateway whose client has stopped reading, and its server", async () => {
  const user = home();
  const chatty = script(`
    const line = JSON.stringify({ jsonrpc: "2.0", method: "chat", params: { text: "x".repeat(2 ** 20) } });
    for (let count = 0; count < 50; count++) console.log(line);
    setTimeout(() => {}, 100_000);`);
  const { child, client, ended } = start(user.gateway(chatty), user.env);
  await client.next();
  child.kill("SIGTERM");
  expect((await ended).status).not.toBeNull();
});

test("a server that closes its input is ended, so that no call waits for ever", async () => {
  const user = home();
  const deaf = ["sh", "-c", `exec <&-; echo '{"jsonrpc":"2.0","method":"ready"}'; sleep 100`];
  const { client } = start(user.gateway(deaf), user.env);
  await client.next();
  client.send(toolCall(1, "look", {}));
  expect(await client.next()).toMatchObject({
    id: 1,
    error: { message: "aclint: the server was ended by SIGTERM" },
  });
});

test("a slow call is answered after the input has ended", () => {
  const tools = { "trigger-long-running-operation": "shop:read" };
  const user = home(withTools(tools));
  const slow = toolCall(1, "trigger-long-running-operation", { duration: 3, steps: 1 });
  const input = `${JSON.stringify({ jsonrpc: "2.0", ...slow })}\n`;
  expect(aclint(user.gateway(EVERYTHING).slice(2), { env: user.env, input })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("operation completed"),
  });
});

test("if the client leaves, its held call is withdrawn", async () => {
  const user = home();
  const { child, client, server, ended } = await playGateway(user);
  client.send(toolCall(1, "pay", { amount: 500 }));
  const { id } = await user.request();
  child.stdin.end();
  expect(await server.nextLine()).toBeUndefined();
  expect(await ended).toEqual({ status: 0, stderr: expect.stringContaining(`aclint approvals show ${id}`) });
  expect(user.requests()).toEqual([]);
});

const FLOOD = { count: 200, filler: "x".repeat(2 ** 19) };

/** Sends one message after another, and gives how many had been taken when the gateway stopped taking them. */
async function sendUntilHeldBack(sender, messages) {
  let taken = 0;
  void (async () => {
    for (const message of messages) {
      await new Promise((resolve) =>
        sender.output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`, resolve),
      );
      taken++;
    }
  })();
  // The gateway takes 16 MiB in any case, so a pause before that is only a busy machine.
  await eventually(() => expect(taken).toBeGreaterThanOrEqual(2 ** 24 / FLOOD.filler.length));
  for (let before = -1; before < taken; await delay(500)) before = taken;
  return taken;
}

/** Sends 100 MiB, and shows that most of it stays with the sender until the other side reads. */
async function expectBackPressure(sender, message, receive) {
  const messages = Array.from({ length: FLOOD.count }, (_, index) => message(index));
  expect(await sendUntilHeldBack(sender, messages)).toBeLessThan(FLOOD.count / 4);
  for (const index of messages.keys()) await receive(index);
}

test("a slow server holds the client back, and loses nothing", async () => {
  const { client, server } = await playGateway();
  await expectBackPressure(
    client,
    (id) => toolCall(id, "look", { item: FLOOD.filler }),
    async (id) => {
      expect((await server.next()).id).toBe(id);
      server.send({ id, result: {} });
    },
  );
});

test("a slow client holds the server back, and loses nothing", async () => {
  const { client, server } = await playGateway();
  const progress = (progress) => ({
    method: "notifications/progress",
    params: { progress, message: FLOOD.filler },
  });
  await expectBackPressure(server, progress, async (index) =>
    expect((await client.next()).params.progress).toBe(index),
  );
});

test("a client that does not read its errors is held back", async () => {
  const { client } = await playGateway();
  const unknown = (index) => ({ id: `${index}${FLOOD.filler}`, method: "unknown" });
  await expectBackPressure(client, unknown, async () =>
    expect((await client.next()).error.code).toBe(-32601),
  );
});

test("a cancellation that is stuck behind a slow server still stops its call", async () => {
  const user = home();
  const { client, server, expectSilence } = await playGateway(user);
  client.send(toolCall("held", "pay", { amount: 500 }));
  const { id } = await user.request();
  const calls = Array.from({ length: 50 }, (_, index) => toolCall(index, "look", { item: FLOOD.filler }));
  await sendUntilHeldBack(client, [
    ...calls,
    { method: "notifications/cancelled", params: { requestId: "held" } },
  ]);
  expect(user.run("approvals", "approve", id).status).toBe(0);
  expect(await client.next()).toMatchObject({ id: "held", result: { isError: true } });
  for (let index = 0; index < 50; index++) expect((await server.next()).id).toBe(index);
  expect(await server.next()).toMatchObject({ method: "notifications/cancelled" });
  await expectSilence();
});

test("past 10,000 open requests, more are refused until one ends", async () => {
  const { client, server } = await playGateway();
  for (let id = 0; id <= 10_000; id++) client.send({ id, method: "ping" });
  for (let id = 0; id < 10_000; id++) await server.nextLine();
  expect(await client.next()).toMatchObject({
    id: 10_000,
    error: { message: expect.stringContaining("too many") },
  });
  client.send({ method: "notifications/cancelled", params: { requestId: 0 } });
  await server.next();
  client.send({ id: "again", method: "ping" });
  expect(await server.next()).toMatchObject({ id: "again" });
});
