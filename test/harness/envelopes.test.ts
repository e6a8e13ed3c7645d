import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { isSignedBy } from "../../src/signing/envelope.js";
import { createGuard, createIdentity, createWebhook, saveIdentity } from "../../src/beacon/index.js";
import { readJson } from "../../src/signing/json-reader.js";
import { readPublicKey } from "../../src/signing/keys.js";
import { ENVELOPE_CLAIMS } from "../../src/harness/envelope-claims.js";
import { falsify } from "../../src/harness/falsify.js";
import { refuseRemote } from "../../src/harness/loopback.js";
import { closedInbox, serve } from "../support/beacon.js";
import { project } from "../support/project.js";

const ALL = ENVELOPE_CLAIMS.map(({ id }) => id);
const failedAt = async (url) =>
  (await falsify({ files: [], url })).filter(({ passed }) => !passed).map(({ id }) => id);

beforeEach(() => {
  vi.stubEnv("ACLINT_HOME", project()).stubEnv("BEACON_IDENTITY_PATH", "");
  return () => vi.unstubAllEnvs();
});

/** An inbox that is sound but for the parts that `flaw` replaces. */
function inboxWith(flaw) {
  const seen = new Set();
  const parts = {
    parse: (body) => readJson(body).value,
    unsigned: "signature_missing",
    owns: (envelope, key) => envelope.agent_id === key.agentId,
    verifies: (envelope, key) => isSignedBy(envelope, key, {}),
    maxAge: 900,
    maxSkew: 120,
    nonceOf: (envelope) => envelope.nonce,
    claim: (nonce) => !seen.has(nonce) && seen.add(nonce),
    answer: (reason) => [["ok", "legacy_unsigned"].includes(reason) ? 200 : 400, { results: [{ reason }] }],
    ...flaw,
  };
  async function judge(envelope) {
    if (!envelope.sig) return parts.unsigned;
    const [key, age] = [readPublicKey(envelope.pubkey), Date.now() / 1000 - envelope.ts];
    if (!parts.owns(envelope, key) || !parts.verifies(envelope, key)) return "signature_invalid";
    if (age > parts.maxAge) return "stale_ts";
    if (-age > parts.maxSkew) return "future_ts";
    return (await parts.claim(parts.nonceOf(envelope), seen)) ? "ok" : "replay_nonce";
  }
  return serve(async (request, response) => {
    const [status, body] = parts.answer(await judge(parts.parse(await text(request))));
    response.writeHead(status).end(JSON.stringify(body));
  });
}

/** Looks a nonce up and records it in two steps, with a pause that lets other requests in between. */
async function racyClaim(nonce, seen) {
  const isNew = !seen.has(nonce);
  for (let turn = 0; turn < 200; turn++) await nextTurn();
  seen.add(nonce);
  return isNew;
}

const REPLAYS = ["T1-replay", "T4-valid-once", "concurrent-duplicates"];
const BROKEN = [
  ["remembers no nonce", { claim: () => true }, REPLAYS],
  ["checks no signature", { verifies: () => true }, ["T2-tamper"]],
  ["allows 20 minutes of age", { maxAge: 1200 }, ["T3-stale"]],
  ["allows 15 minutes of skew", { maxSkew: 900 }, ["T3-future"]],
  ["remembers signatures, not nonces", { nonceOf: ({ sig }) => sig }, ["T4-valid-once"]],
  ["claims a nonce in two steps", { claim: racyClaim }, ["concurrent-duplicates"]],
  ["takes a stripped envelope for a legacy one", { unsigned: "legacy_unsigned" }, ["stripped-signature"]],
  ["believes any id", { owns: () => true }, ["mismatched-id"]],
  [
    "reads Latin-1 only",
    { parse: (body) => readJson(body.replace(/\\u(?!00)\w{4}/g, "?")).value },
    ["non-ascii-text"],
  ],
  ["uses JSON.parse", { parse: JSON.parse }, ["floats"]],
  ["refuses everything", { verifies: () => false }, ALL],
  ["refuses everything in silence", { answer: () => [400, {}] }, ALL],
  [
    "gives the wrong reason",
    { answer: (reason) => [reason === "ok" ? 200 : 400, { error: reason.replace("future", "stale") }] },
    ["T3-future"],
  ],
  [
    "crashes on a replay",
    { answer: (reason) => [{ ok: 200, replay_nonce: 500 }[reason] ?? 400, {}] },
    REPLAYS,
  ],
];

describe("envelope checks", () => {
  test("the bundled guard passes them all, and those beyond T1 to T4 are marked", async () => {
    const checks = await falsify({ files: [] });
    expect(checks).toMatchObject(ALL.map((id) => ({ id, passed: true, beyond: !/^T[1-4]-/.test(id) })));
  });

  test.for(BROKEN)("catch an inbox that %s", async ([, flaw, failing]) => {
    expect(await failedAt(await inboxWith(flaw))).toEqual(failing);
  });

  test("each has a broken inbox that it catches among few", () => {
    const caught = BROKEN.flatMap(([, , failing]) => (failing === ALL ? [] : failing));
    expect(new Set(caught)).toEqual(new Set(ALL));
  });

  test.for([
    ["Beacon's reasons", {}],
    ["a status alone", { answer: (reason) => [reason === "ok" ? 202 : 403] }],
    [
      "words of its own",
      { answer: (reason) => [200, reason === "ok" ? { ok: true } : { ok: false, error: "no" }] },
    ],
  ])("pass a sound inbox that answers with %s", async ([, dialect]) => {
    expect(await failedAt(await inboxWith(dialect))).toEqual([]);
  });

  test("make 20 requests, signed by the user's identity if there is one", async () => {
    const identity = createIdentity();
    const guard = createGuard({ trust: { allowed: [identity.publicKey] } });
    const webhook = createWebhook({ guard, onEnvelope() {} });
    let requests = 0;
    const url = await serve((request, response) => (requests++, webhook.node(request, response)));
    expect(await failedAt(url)).toEqual(ALL);
    await saveIdentity(identity, { path: join(process.env.ACLINT_HOME, "identity.json") });
    expect([await failedAt(url), requests]).toEqual([[], 2 * 20]);
  });

  test("follow no redirect, and throw when there is no inbox", async () => {
    let followed = false;
    const location = await serve((_, response) => ((followed = true), response.end()));
    const redirecting = await serve((_, response) => response.writeHead(307, { location }).end());
    await expect(failedAt(redirecting)).rejects.toThrow("no redirect is followed");
    expect(followed).toBe(false);
    await expect(failedAt(await serve((_, response) => response.writeHead(404).end()))).rejects.toThrow(
      "status 404",
    );
    await expect(failedAt(await closedInbox())).rejects.toThrow("cannot reach");
  });
});

describe("without --allow-remote", () => {
  test.for([
    "localhost:8402",
    "LOCALHOST",
    "127.0.0.1",
    "127.9.8.7",
    "127.1",
    "[::1]:80",
    "[::ffff:127.0.0.1]",
  ])("%s is let through", (host) =>
    expect(() => refuseRemote(new URL(`http://${host}/`), false)).not.toThrow(),
  );

  test.for([
    "inbox.example",
    "127.0.0.1.example",
    "localhost.example",
    "a.localhost",
    "127.0.0.1@inbox.example",
    "inbox.example#@127.0.0.1",
    "0.0.0.0",
    "192.0.2.1",
    "[2001:db8::1]",
    "[::ffff:192.0.2.1]",
    "[::ffff:7f:1]",
  ])("%s is refused", (host) => {
    const url = new URL(`http://${host}/`);
    expect(() => refuseRemote(url, false)).toThrow("--allow-remote");
    expect(() => refuseRemote(url, true)).not.toThrow();
  });
});
