import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { createIdentity, signEnvelope } from "../../src/beacon/index.js";
import { closedInbox, postTo, reasonsOf, start, startListener } from "../support/beacon.js";
import { project, ROOT } from "../support/project.js";
import { NO_REDIS, startRedis } from "../support/redis.js";

const identity = createIdentity();
const signed = (fields = {}) => signEnvelope({ kind: "hello", ...fields }, identity);
const run = (args, options) => start(args, options).ended;
const startServer = (flags = [], options = {}) => startListener(["webhook", "serve", ...flags], options);
const reasonAt = async ({ url }, envelope) => reasonsOf(await postTo(url, envelope)).join();
const linesOf = (stdout) =>
  stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

describe("identity", () => {
  test("new creates one, show prints it without its secret, and only --force replaces it", async () => {
    const cwd = project();
    expect((await run(["identity", "show"], { cwd })).stderr).toContain("aclint identity new");
    const created = await run(["identity", "new"], { cwd });
    const file = JSON.parse(readFileSync(join(cwd, "identity.json"), "utf8"));
    expect(created.stdout).toContain(file.public_key_hex);
    expect(created.stdout).not.toContain(file.private_key_hex);
    const again = await run(["identity", "new"], { cwd });
    expect([again.status, again.stderr]).toEqual([2, expect.stringContaining("already exists")]);
    expect(await run(["identity", "show"], { cwd })).toEqual(created);
    const replaced = await run(["identity", "new", "--force", "--format", "json"], { cwd });
    expect(JSON.parse(replaced.stdout).pubkey).toMatch(
      new RegExp(`^(?!${file.public_key_hex})[0-9a-f]{64}$`),
    );
  });

  test("an encrypted one shows without its password, and signs only with it", async () => {
    const [cwd, env] = [project(), { ACLINT_IDENTITY_PASSWORD: "open sesame" }];
    const [{ url }] = await Promise.all([startServer(), run(["identity", "new", "--encrypt"], { cwd, env })]);
    expect((await run(["identity", "show"], { cwd })).stdout).toContain("(encrypted)");
    const locked = await run(["webhook", "send", url], { cwd });
    expect([locked.status, locked.stderr]).toEqual([
      2,
      expect.stringContaining("set ACLINT_IDENTITY_PASSWORD"),
    ]);
    expect((await run(["webhook", "send", url], { cwd, env })).status).toBe(0);
  });

  test("a BEACON_IDENTITY_PATH that names nothing is an error, not a new identity", async () => {
    const cwd = project();
    const sent = await run(["webhook", "send", await closedInbox()], {
      cwd,
      env: { BEACON_IDENTITY_PATH: "typo.json" },
    });
    expect(sent.stderr).toBe("aclint: cannot use the identity typo.json: no such file or directory\n");
    expect([sent.status, readdirSync(cwd)]).toEqual([2, []]);
  });
});

describe("webhook", () => {
  test("serve and send work on a fresh machine, on loopback", async () => {
    const cwd = project();
    const env = { ACLINT_HOME: "", HOME: cwd };
    const server = await startServer([], { cwd, env });
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const send = () =>
      run(["webhook", "send", server.url, "--kind", "hello", "--text", "control"], { cwd, env });
    const [first, second] = [await send(), await send()];
    const [, agentId] = /^aclint: created the identity (bcn_\w+) in /.exec(first.stderr);
    expect([first.status, second.status, second.stderr, JSON.parse(second.stdout).ok]).toEqual([
      0,
      0,
      "",
      true,
    ]);
    const { status, stdout } = await server.stop();
    expect(status).toBe(0);
    expect(linesOf(stdout)).toMatchObject(
      Array(2).fill({ kind: "hello", text: "control", agent_id: agentId }),
    );
    expect(existsSync(join(cwd, ".aclint/state/data.mdb"))).toBe(true);
  });

  test("send exits 1 when refused, and 2 when nothing answers", async () => {
    const cwd = project({ "trust.json": JSON.stringify({ version: 1, allowed: [identity.publicKey] }) });
    const { url } = await startServer(["--trust", "trust.json"], { cwd });
    const [refused, lost] = await Promise.all(
      [url, await closedInbox()].map((to) => run(["webhook", "send", to])),
    );
    expect([refused.status, lost.status]).toEqual([1, 2]);
    expect(refused.stderr).toContain("refused with status 400: key_untrusted");
    expect(lost.stderr).toMatch(/(trying again[^]+){2}cannot reach/);
  });

  test("an envelope stays inert text in the output and the log, with its numbers exact", async () => {
    const server = await startServer();
    const hostile = "a\n::error::b ##[group]\u001b[2J\u2028";
    await postTo(server.url, `{"kind":${JSON.stringify(hostile)},"n":[5.0,9007199254740993,NaN,-Infinity]}`);
    await postTo(server.url, { kind: hostile, nonce: hostile, v: 2 });
    const { stdout, stderr } = await server.stop();
    expect(linesOf(stdout)).toMatchObject([{ kind: hostile }]);
    expect(stdout).toContain("[5.0,9007199254740993,null,-1e999]");
    expect(stderr).toContain("refused signature_missing");
    for (const active of ["\n::", "##[", "\u001b", "\u2028"]) expect(stdout + stderr).not.toContain(active);
  });

  test("no replay is accepted after kill -9, and every answered envelope was written first", async () => {
    const cwd = project();
    const server = await startServer([], { cwd });
    const answered = [];
    const send = async (envelope) => {
      if ((await reasonAt(server, envelope)) === "ok" && answered.push(envelope) === 30)
        server.child.kill("SIGKILL");
    };
    await Promise.allSettled(Array.from({ length: 100 }, () => send(signed())));
    expect(linesOf((await server.ended).stdout)).toEqual(expect.arrayContaining(answered));
    const restarted = await startServer([], { cwd });
    expect(reasonsOf(await postTo(restarted.url, answered))).toEqual(answered.map(() => "replay_nonce"));
  });

  test.for([
    ["overwritten", (bytes) => bytes.fill(0x55)],
    ["emptied", (bytes) => bytes.subarray(0, 0)],
    ["cut short", (bytes) => bytes.subarray(0, 100)],
  ])("no replay is accepted after the state file is %s", async ([, damage]) => {
    const cwd = project();
    const server = await startServer(["--state", "nonces"], { cwd });
    expect(await reasonAt(server, signed())).toBe("ok");
    await server.stop();
    const file = join(cwd, "nonces/data.mdb");
    writeFileSync(file, damage(readFileSync(file)));
    await expect(startServer(["--state", "nonces"], { cwd })).rejects.toThrow(
      "cannot use the state folder nonces",
    );
  });

  test("no replay is accepted with a full cache", async () => {
    const server = await startServer(["--max-nonces", "2"]);
    const first = signed();
    expect(await reasonAt(server, [first, signed(), signed(), first])).toBe(
      "ok,ok,nonce_cache_full,replay_nonce",
    );
  });

  test.for(["LMDB folder", "Redis"])(
    "200 concurrent duplicates across two servers on one %s give one ok",
    async (kind, { skip }) => {
      skip(kind === "Redis" && NO_REDIS);
      const flags = kind === "Redis" ? ["--redis", (await startRedis()).url] : ["--state", project()];
      const servers = await Promise.all([startServer(flags), startServer(flags)]);
      const envelope = signed();
      const reasons = await Promise.all(
        Array.from({ length: 200 }, (_, at) => reasonAt(servers[at % 2], envelope)),
      );
      expect(reasons.sort()).toEqual(["ok", ...Array(199).fill("replay_nonce")]);
      const ends = await Promise.all(servers.map((server) => server.stop()));
      expect(ends.flatMap(({ stdout }) => linesOf(stdout))).toEqual([envelope]);
    },
  );

  test.skipIf(NO_REDIS)(
    "with Redis gone it answers 503, and takes no replay when Redis returns empty",
    async () => {
      const redis = await startRedis();
      const server = await startServer(["--redis", redis.url]);
      const envelope = signed();
      expect(await reasonAt(server, envelope)).toBe("ok");
      await redis.kill();
      expect(await postTo(server.url, envelope)).toMatchObject({
        status: 503,
        body: { error: "store_unavailable" },
      });
      await redis.start();
      expect(await reasonAt(server, [envelope, signed({ ts: envelope.ts + 1 })])).toBe("stale_ts,ok");
    },
  );

  test("SIGTERM finishes the open request, and takes no new one", async () => {
    const server = await startServer();
    const silent = connect(server.port, "127.0.0.1").on("error", () => {});
    const open = request(server.url, { method: "POST", headers: { expect: "100-continue" } });
    await once(open, "continue");
    const ended = server.stop();
    await vi.waitFor(() => expect(postTo(server.url, "")).rejects.toThrow(), 30_000);
    const envelope = signed();
    const [response] = await once(open.end(JSON.stringify(envelope)), "response");
    expect([response.statusCode, response.headers.connection]).toEqual([200, "close"]);
    expect([(await ended).status, linesOf((await ended).stdout)]).toEqual([0, [envelope]]);
    silent.destroy();
  });

  test("it stops, without answering ok, when its output has gone", async () => {
    const server = await startServer();
    await once(server.child.stdout.destroy(), "close");
    const answer = await postTo(server.url, signed()).catch(() => ({ status: "none" }));
    expect([500, "none"]).toContain(answer.status);
    expect((await server.ended).status).toBe(2);
  });

  test("it goes on when nobody reads its refusals", async () => {
    const server = await startServer();
    await once(server.child.stderr.destroy(), "close");
    expect((await postTo(server.url, { ...signed(), text: "forged" })).status).toBe(400);
    expect((await postTo(server.url, signed())).status).toBe(200);
    expect((await server.stop()).status).toBe(0);
  });

  test("a port in use is named", async () => {
    const { port } = await startServer();
    const { status, stderr } = await run(["webhook", "serve", "--port", String(port)]);
    expect([status, stderr]).toEqual([
      2,
      expect.stringContaining(`${port}/beacon/inbox: the port is in use`),
    ]);
  });
});

test("udp listen prints what udp send sent", async () => {
  const listener = await startListener(["udp", "listen", "--require-signature"]);
  const sent = await run(["udp", "send", "127.0.0.1", String(listener.port), "--text", "héllo"]);
  await listener.until("stdout", /\n/);
  expect(linesOf(sent.stdout)).toMatchObject([{ kind: "hello", text: "héllo" }]);
  expect(await listener.stop("SIGINT")).toMatchObject({ status: 0, stdout: sent.stdout });
});

test.for([
  ["webhook serve --port 70000", "--port must be a whole number from 0 to 65535"],
  ["webhook serve --port 0 --host=", "--host must not be empty"],
  ["webhook serve --port 0 --state a --redis b", "choose one of --state and --redis"],
  ["udp listen --port 0 --trust none.json", "cannot use the trust file"],
  ["udp listen --port 0 --max-nonces 0", "--max-nonces must be a whole number of at least 1"],
  ["webhook send localhost:8402", "is not an http:// or https:// URL"],
  ["udp send 127.0.0.1 0", "PORT must be a whole number from 1 to 65535"],
])("aclint %s is refused on one line", async ([line, message]) => {
  const { status, stdout, stderr } = await run(line.split(" "));
  expect([status, stdout, stderr.split("\n")]).toEqual([2, "", [expect.stringContaining(message), ""]]);
});

test("a command names the optional package that it lacks", async () => {
  const install = project({ "package.json": '{"type":"module"}' });
  cpSync(join(ROOT, "lib"), join(install, "lib"), { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).dependencies)) {
    mkdirSync(join(install, "node_modules", name, ".."), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), join(install, "node_modules", name));
  }
  const options = { cli: join(install, "lib/cli/main.cjs") };
  await expect(startServer([], options)).rejects.toThrow("npm install lmdb");
  const redisUrl = `redis://${new URL(await closedInbox()).host}`;
  await expect(startServer(["--redis", redisUrl], options)).rejects.toThrow("npm install @redis/client");
});
