import { expect, test } from "vitest";
import { formatTrace, parseTrace, toTraceEntry } from "../../src/enforce/index.js";
import { agent, times } from "./agent.js";

test("the log keeps the latest entries in order, and the sink gets them all", async () => {
  const streamed = [];
  const { enforcer, ask } = agent({}, { auditSize: 3, onAudit: ({ action }) => streamed.push(action) });
  await times(8, (turn) => ask(String(turn)));
  expect(enforcer.getAuditLog().map(({ action }) => action)).toEqual(["5", "6", "7"]);
  expect(streamed.join("")).toBe("01234567");
});

test("a vast action name makes a small entry", async () => {
  const { enforcer, ask } = agent();
  await ask("x".repeat(1e6));
  expect(JSON.stringify(enforcer.getAuditLog()).length).toBeLessThan(2000);
});

test("padding hides an action neither from the log nor from its approver", async () => {
  const { enforcer, ask } = agent();
  const padding = " ".repeat(2000);
  expect(await ask(`${padding}github${padding}:comment`)).toBe("ALLOWED");
  await expect(enforcer.enforce(`${padding}merge`, "side_effect")).rejects.toThrow('"merge" requires');
  expect(enforcer.getAuditLog().map(({ action }) => action)).toEqual(["github:comment", "merge"]);
});

test("neither a reader, the sink nor the caller can change it", async () => {
  const vandalise = (entry) => Object.assign(entry, { decision: "ALLOWED" }).args.to.pop();
  const { enforcer, ask } = agent({}, { auditArgs: true, onAudit: vandalise });
  const args = { to: ["ann"] };
  await ask("delete", args);
  args.to.pop();
  enforcer.getAuditLog().splice(0).forEach(vandalise);
  expect(enforcer.getAuditLog()).toMatchObject([{ decision: "DENIED", args: { to: ["ann"] } }]);
});

test("it holds no argument or measure unless asked", async () => {
  const { enforcer, ask } = agent({ constraints: [{ type: "region", allowed: ["eu"] }] });
  const args = { amount: "s3cret" };
  await enforcer.approve("pay", { args });
  await times(2, () => ask("pay", args));
  await enforcer.decide("comment", "side_effect", { measures: { region: "s3cret" } });
  const measures = ({ amount }) => ({ region: BigInt(amount) });
  await expect(enforcer.gate("comment", "side_effect", String, { measures })(args)).rejects.toThrow(
    "measured",
  );
  expect(enforcer.getAuditLog()).toHaveLength(5);
  expect(JSON.stringify(enforcer.getAuditLog())).not.toContain("s3cret");
});

test("an action waits for its record", async () => {
  const order = [];
  const { enforcer } = agent(
    {},
    { onAudit: () => new Promise(setImmediate).then(() => order.push("record")) },
  );
  await enforcer.gate("comment", "side_effect", () => order.push("action"))();
  expect(order).toEqual(["record", "action"]);
});

test("a failing sink warns once for each outage, and changes no decision", async () => {
  const working = [false, false, true, false];
  const { read, warnings } = agent(
    {},
    { onAudit: () => working.shift() || Promise.reject(new Error("disk full")) },
  );
  expect(await times(4, read)).toEqual(Array(4).fill("ALLOWED"));
  expect(warnings.map(({ code }) => code)).toEqual(["AUDIT_SINK_FAILED", "AUDIT_SINK_FAILED"]);
});

test("it exports the trace format, and reads it back", async () => {
  const { enforcer, ask } = agent();
  await ask("merge");
  await enforcer.approve("merge");
  await ask("merge");
  await ask("x\n\u001b[2J##[error]");
  const trace = enforcer.exportTrace();
  expect(trace.split("\n")[0]).toBe(
    '{"action_name":"merge","action_type":"side_effect","contract_field_reference":"approval_points / approvals",' +
      `"declared":true,"hash_of_contract":"${enforcer.hash}","node_id":null,` +
      '"reason":"\\"merge\\" requires human approval from \\"lead\\"","result":"pending_approval",' +
      '"timestamp":"2027-01-01T00:00:00.000+00:00"}',
  );
  expect(trace).not.toContain("##[");
  const entries = parseTrace(`\ufeff${trace}\n`.replaceAll("\n", "\r\n"));
  expect(entries).toEqual(enforcer.getAuditLog().map(toTraceEntry));
  expect(
    entries.map(({ action_type, result, declared }) => [action_type, result, declared]).slice(1),
  ).toEqual([
    ["approval", "allowed", true],
    ["side_effect", "allowed", true],
    ["side_effect", "violation", false],
  ]);
  expect(formatTrace(entries)).toBe(trace);
});

test.each([
  [{ timestamp: "2027-02-30T00:00:00Z" }, "ISO-8601"],
  [{ timestamp: "2027-01-01T25:00:00Z" }, "ISO-8601"],
  [{ node_id: "" }, "non-empty"],
  [{ reason: undefined }, 'missing field "reason"'],
  [{ constructor: 1 }, "unknown field"],
])("a trace entry with %o is refused, by line", async (change, message) => {
  const { enforcer, read } = agent();
  await read();
  const trace = enforcer.exportTrace();
  const broken = trace + JSON.stringify({ ...JSON.parse(trace), ...change });
  expect(() => parseTrace(broken)).toThrow(new RegExp(`^line 2: .*${message}`));
});
