import { expect, test } from "vitest";
import { createGuard, createIdentity, signEnvelope } from "../../src/beacon/index.js";
import { createMemoryStore } from "../../src/enforce/index.js";
import { agent, START, times } from "./agent.js";

const [lead, deputy, finance, stranger] = [1, 2, 3, 4].map((seed) => createIdentity(Buffer.alloc(32, seed)));
const approvers = { Lead: [lead.publicKey.toUpperCase(), deputy.publicKey], finance: finance.publicKey };

function signing(fields, options) {
  // The copy passes for a durable store, of which there is no warning.
  const it = agent(fields, { approvers, store: { ...createMemoryStore() }, ...options });
  const sign = (signer, payload) =>
    signEnvelope(
      { kind: "approval", contract_hash: it.enforcer.hash, ts: it.clock.now / 1000, ...payload },
      signer,
    );
  return { ...it, sign, accept: (signer, payload) => it.enforcer.acceptSigned(sign(signer, payload)) };
}

test("a signed approval admits one call with its args, and names its signer in the log", async () => {
  const { enforcer, ask, sign, warnings } = signing();
  const envelope = JSON.stringify(sign(deputy, { action: "merge", args: { pull: 7 } }));
  await enforcer.acceptSigned(envelope);
  expect(await ask("github:merge", { pull: 8 })).toBe("PENDING");
  expect(await times(2, () => ask("github:merge", { pull: 7 }))).toEqual(["ALLOWED", "PENDING"]);
  await expect(enforcer.acceptSigned(envelope)).rejects.toThrow("replay_nonce");
  expect(await ask("github:merge", { pull: 7 })).toBe("PENDING");
  expect(enforcer.getAuditLog()[0].reason).toContain(deputy.publicKey);
  expect(warnings).toEqual([]);
});

const MERGE = { action: "merge" };

test.each([
  ["key_untrusted", (sign) => sign(stranger, MERGE)],
  ["not the approver that the contract names", (sign) => sign(finance, MERGE)],
  ["signature_invalid", (sign) => ({ ...sign(lead, { ...MERGE, args: {} }), args: undefined })],
  ["signature_missing", (sign) => ({ ...sign(lead, MERGE), sig: undefined, pubkey: undefined, v: 1 })],
  ["another contract", (sign) => sign(lead, { ...MERGE, contract_hash: "a".repeat(64) })],
  ["stale_ts", (sign) => sign(lead, { ...MERGE, ts: START / 1000 - 901 })],
  ["future_ts", (sign) => sign(lead, { ...MERGE, ts: START / 1000 + 121 })],
  ["not an approval", (sign) => sign(lead, { ...MERGE, kind: "hello" })],
  ["not an approval", (sign) => sign(lead, { ...MERGE, arguments: { pull: 7 } })],
  ["exactly one envelope", (sign) => [sign(lead, MERGE), sign(lead, MERGE)]],
  ["exactly one envelope", () => "yes"],
])("an envelope is refused, on the record, and grants nothing: %s", async (reason, make) => {
  const { enforcer, ask, sign } = signing();
  await expect(enforcer.acceptSigned(make(sign))).rejects.toMatchObject({
    name: "ContractViolationError",
    message: expect.stringContaining(reason),
  });
  expect(enforcer.getAuditLog()).toMatchObject([{ type: "approval", decision: "DENIED" }]);
  expect(await ask("merge")).toBe("PENDING");
});

test("the agent can approve nothing itself, even through a second enforcer on the store", async () => {
  const store = createMemoryStore();
  const { enforcer, ask } = signing({}, { store });
  await expect(enforcer.approve("merge")).rejects.toThrow("only signed");
  await expect(enforcer.resetCadence()).rejects.toThrow("only signed");
  await agent({}, { store }).enforcer.approve("merge");
  await signing({}, { store, approvers: { lead: stranger.publicKey } }).accept(stranger, MERGE);
  expect(await ask("merge")).toBe("PENDING");
});

test("an envelope is accepted once among replicas and state keys, even after an inbox has carried it", async () => {
  const store = createMemoryStore();
  const replicas = [undefined, undefined, "tenant"].map((stateKey) => signing({}, { store, stateKey }));
  const inbox = createGuard({ store, now: () => START });
  const { accepted } = await inbox.receive(JSON.stringify(replicas[0].sign(lead, MERGE)));
  const outcomes = await Promise.allSettled(
    replicas.map(({ enforcer }) => enforcer.acceptSigned(accepted[0])),
  );
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected", "rejected"]);
});

test("a grant runs from its signing, so holding an envelope back gains no time", async () => {
  const { ask, accept, clock } = signing({}, { grantTtlMs: 60_000 });
  await expect(accept(lead, { ...MERGE, ts: START / 1000 - 61 })).rejects.toThrow("expired");
  await accept(lead, { ...MERGE, ts: START / 1000 - 50 });
  clock.now += 10_001;
  expect(await ask("merge")).toBe("PENDING");
});

test("each approver whose approval holds the call must sign", async () => {
  const approvals = [
    { action: "bank", approver: "lead" },
    { action: "pay", approver: "finance", condition: "amount > 1000" },
  ];
  const { ask, accept } = signing({ approvals });
  await accept(lead, { action: "pay" });
  await accept(deputy, { action: "pay" });
  expect(await ask("pay", { amount: 5000 })).toBe("PENDING");
  expect(await ask("pay", { amount: 5 })).toBe("ALLOWED");
  await accept(finance, { action: "pay" });
  expect(await times(2, () => ask("pay", { amount: 5000 }))).toEqual(["ALLOWED", "PENDING"]);
});

test.each([
  ["an approval that names nobody", { approvals: ["merge"] }, {}],
  ["draft mode", { provisional: true, approvals: [] }, { mode: "draft" }],
])("any approver may sign for %s", async (_, fields, options) => {
  const { ask, accept } = signing(fields, options);
  await accept(finance, MERGE);
  expect(await ask("merge")).toBe("ALLOWED");
});

test("a signed reset restarts the cadence, once", async () => {
  const { enforcer, read, sign, warnings } = signing();
  const reset = sign(finance, { kind: "cadence_reset" });
  await times(20, read);
  await enforcer.acceptSigned(reset);
  await times(20, read);
  expect(warnings).toEqual([]);
  await expect(enforcer.acceptSigned(reset)).rejects.toThrow("replay_nonce");
  await read();
  expect(warnings).toHaveLength(1);
});

test("missing keys are reported at loading, and never mean unsigned approvals", async () => {
  expect(() => signing({}, { approvers: undefined })).toThrow("approvers must");
  expect(() => signing({}, { approvers: { lead: lead.agentId } })).toThrow('"lead" needs a public key');
  const { warnings, accept } = signing({}, { approvers: { finance: finance.publicKey } });
  expect(warnings).toMatchObject([
    { code: "APPROVER_HAS_NO_KEY", message: expect.stringContaining('"lead"') },
  ]);
  await expect(accept(finance, MERGE)).rejects.toThrow("not the approver");
  await expect(agent().enforcer.acceptSigned("{}")).rejects.toThrow("needs the option approvers");
});
