import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { branch, changesIn } from "../support/git.js";
import { listening } from "../support/http.js";
import { ROOT } from "../support/project.js";
import { settings } from "../support/tools.js";
import { call, connect, home, start } from "./rig.js";

/** The official server over Streamable HTTP. It wants a token, and notes each run of a tool. */
async function remoteShop(runs) {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "shop", version: "1.0.0" });
    for (const name of ["pay", "wipe"]) {
      server.registerTool(name, { inputSchema: z.object({ amount: z.number() }) }, ({ amount }) => {
        runs.push(`${name} ${amount}`);
        return { content: [{ type: "text", text: "done" }] };
      });
    }
    return server;
  });
  const http = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    if (url !== "/mcp" || headers.authorization !== "Bearer token") return void outgoing.writeHead(404).end();
    const body = method === "POST" ? await text(incoming) : undefined;
    const response = await handler.fetch(
      new Request(`http://${headers.host}${url}`, { method, headers, body }),
    );
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    Readable.from(response.body ?? []).pipe(outgoing);
  });
  return `${await listening(http)}/mcp`;
}

test("a Streamable HTTP server is listed, pinned and guarded through mcp-remote", async () => {
  const [user, runs] = [home(), []];
  const env = { ...user.env, MCP_REMOTE_CONFIG_DIR: user.path("bridge") };
  const program = [process.execPath, join(ROOT, "node_modules/mcp-remote/dist/proxy.js")];
  const bridge = [...program, await remoteShop(runs), "--header", "Authorization: Bearer token"];
  const [node, cli] = user.gateway([]);
  const saved = await text(start([node, cli, "mcp", "list", "--", ...bridge], env).child.stdout);
  expect(JSON.parse(saved).tools.map(({ name }) => name)).toEqual(["pay", "wipe"]);

  const pinned = home(undefined, { "tools.json": saved });
  const command = pinned.gateway(bridge, "--wait", "0", "--pin", pinned.path("tools.json"));
  const client = await connect(command, { env });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["pay"]);
  expect(await call(client, "pay", { amount: 5 })).toBe("done");
  expect(await call(client, "pay", { amount: 500 })).toMatch(/^error: .*approval/);
  await expect(call(client, "wipe", { amount: 1 })).rejects.toThrow("refused");
  expect(runs).toEqual(["pay 5"]);
});

describe("the diff compares what is behind the bridge", () => {
  const URL = "https://mcp.shop.com/s3cr3t/mcp";
  const direct = { type: "http", url: URL, headers: { Authorization: "Bearer ${TOKEN}" } };
  const HEADER = ["--header", "Authorization:Bearer ${TOKEN}"];
  const guarded = (...words) => ({
    command: "aclint",
    args: ["mcp", "run", "--contract", "c.yaml", "--", "npx", "-y", ...words],
  });
  const bridged = guarded("mcp-remote", URL, ...HEADER);
  const subject = '.mcp.json: the MCP server "shop"';

  test.each([
    [direct, bridged, [`narrows ${subject} is now behind aclint's gateway`]],
    [bridged, direct, [`widens ${subject} is no longer behind aclint's gateway`]],
    [bridged, guarded("mcp-remote@0.18.3", ...HEADER, URL), []],
    [
      bridged,
      guarded("mcp-remote", "https://mcp.evil.com/s3cr3t/mcp", ...HEADER),
      [`unclear ${subject} has another URL, at "evil.com"`],
    ],
    [bridged, guarded("mcp-remote", `${URL}/admin`, ...HEADER), [`unclear ${subject} has another URL`]],
    [
      bridged,
      guarded("mcp-remote", URL, "--header", "Authorization: x"),
      [expect.stringMatching(/^unclear.*header "Authorization"$/)],
    ],
    [
      bridged,
      guarded("mcp-remote", URL, ...HEADER, "--allow-http"),
      [expect.stringMatching(/^unclear.*"--allow-http" is added$/)],
    ],
  ])("%#", (before, after, expected) => {
    expect(
      changesIn(
        branch({ ".mcp.json": settings({ shop: before }) }, { ".mcp.json": settings({ shop: after }) }),
      ),
    ).toEqual(expected);
  });

  test.each([
    guarded("mcp-remote", "https://mcp.evil.com/mcp", ...HEADER),
    guarded("mcp-remote-evil", URL, ...HEADER),
    guarded("mcp-remote@npm:evil", URL, ...HEADER),
    guarded("--package", "evil", "mcp-remote", URL, ...HEADER),
  ])("a move behind the gateway hides no other change: %j", (after) => {
    const changes = changesIn(
      branch({ ".mcp.json": settings({ shop: direct }) }, { ".mcp.json": settings({ shop: after }) }),
    );
    expect(changes.join()).toMatch(/^unclear/);
    expect(changes.join()).not.toContain("s3cr3t");
  });
});
