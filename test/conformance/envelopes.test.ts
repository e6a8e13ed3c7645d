import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createGuard, createIdentity, createWebhook, signEnvelope } from "../../src/beacon/index.js";
import { postTo, reasonsOf, serve } from "../support/beacon.js";
import { CONFORMANCE } from "../support/project.js";

const lines = CONFORMANCE
  ? readFileSync(join(CONFORMANCE, "envelopes.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
  : [];

/** The reference accepts the first of these, and throws on the second. */
const OUR_VERDICTS = {
  "sig-removed": { reference: ["signature_missing"], status: 400 },
  "no-pubkey-known": { reference: ["ok"], status: 200 },
};

describe.skipIf(!CONFORMANCE)("envelopes signed by the Python library", () => {
  test("all 34 are there", () => expect(lines).toHaveLength(34));

  test.for(lines)("$name gets its verdict from the HTTP server", async (line) => {
    const guard = createGuard({ now: () => line.now * 1000, knownKeys: line.known_keys });
    const answer = await postTo(await serve(createWebhook({ guard, onEnvelope() {} }).node), line.body);
    const { reference, status } = OUR_VERDICTS[line.name] ?? line;
    expect([answer.status, reasonsOf(answer)]).toEqual([status, reference]);
  });

  test.for(["non-ascii-and-astral", "raw-utf8", "del-and-controls", "key-order-codepoint"])(
    "our signer reproduces the signature of %s",
    (name) => {
      const theirs = JSON.parse(lines.find((line) => line.name === name).body);
      const identity = createIdentity(createHash("sha256").update("beacon-test-public-A").digest());
      const { kind, text, data, ts, nonce } = theirs;
      expect(signEnvelope({ kind, text, data, ts, nonce }, identity)).toEqual(theirs);
    },
  );
});
