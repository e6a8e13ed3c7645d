import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { listening } from "../support/http.js";
import { aclint } from "../support/project.js";
import { home, playBothSides, SHOP, toolCall } from "./rig.js";

const SECRET = "/hooks/T0P5ECRET";
const gatewayTelling = (url, user = home()) =>
  playBothSides((server) => user.gateway(server, "--wait", "0"), { ...user.env, ACLINT_NOTIFY_URL: url });

test("a request is posted once, as text that stays text, and without its arguments", async () => {
  const posts = [];
  const channel = createServer(async (request, response) => {
    posts.push({ url: request.url, body: await json(request) });
    response.end();
  });
  const user = home({ ...SHOP, system: { name: "<!channel> `a` & b\nc" } });
  const { client, ended } = await gatewayTelling((await listening(channel)) + SECRET, user);
  for (const id of [1, 2]) {
    client.send(toolCall(id, "pay", { amount: 987654 }));
    expect((await client.next()).result.isError).toBe(true);
  }
  client.output.end();
  await ended;
  const { id } = await user.request();
  expect(posts).toMatchObject([{ url: SECRET, body: { request: { id, tool: "pay", action: "shop:pay" } } }]);
  expect(posts[0].body.text).toMatch(
    /^`&lt;!channel&gt; \ufffda\ufffd &amp; b\ufffdc` is waiting for approval to call `pay`/,
  );
  expect(posts[0].body.text).toContain(`aclint approvals show ${id}`);
  expect(JSON.stringify(posts)).not.toContain("987654");
});

test("a channel that hangs delays no call", async () => {
  const channel = createServer();
  const { client, expectSilence } = await gatewayTelling(await listening(channel));
  client.send(toolCall(1, "pay", { amount: 500 }));
  const [[request], reply] = await Promise.all([once(channel, "request"), client.next()]);
  expect(reply.result.content[0].text).toContain("requires human approval");
  await expectSilence();
  expect(request.socket.destroyed).toBe(false);
  request.socket.destroy();
});

test.each([
  ["an error", (url) => url + SECRET, (_, response) => response.writeHead(500).end(SECRET), "status 500"],
  [
    "a redirect",
    (url) => url + SECRET,
    (_, response) => response.writeHead(307, { location: SECRET }).end(),
    "status 307",
  ],
  [
    "a lost connection",
    (url) => url.replace("//", "//me:T0P5ECRET@"),
    (request) => request.destroy(),
    "ECONNRESET",
  ],
  ["no URL", (url) => url.slice("http://".length) + SECRET, () => expect.unreachable(), "is not an http"],
])("%s is reported without the URL, and changes no decision", async (_, urlOf, answer, reason) => {
  const { client, ended } = await gatewayTelling(urlOf(await listening(createServer(answer))));
  client.send(toolCall(1, "pay", { amount: 500 }));
  expect((await client.next()).result.content[0].text).toContain("requires human approval");
  client.output.end();
  const { status, stderr } = await ended;
  expect([status, stderr]).toEqual([0, expect.stringContaining(reason)]);
  expect(stderr).not.toMatch(/T0P5ECRET|127\.0\.0\.1/);
});

test("the server does not inherit the URL", () => {
  const user = home();
  const server = [
    process.execPath,
    "-e",
    "console.error('saw', process.env.ACLINT_NOTIFY_URL); process.stdin.resume()",
  ];
  const env = { ...user.env, ACLINT_NOTIFY_URL: `http://127.0.0.1:1${SECRET}` };
  expect(aclint(user.gateway(server).slice(2), { env }).stderr).toBe("saw undefined\n");
});
