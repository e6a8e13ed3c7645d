// What 0.1.0 wrote and read, opened by today's code. test/store/released.test.ts has the stores and the keys.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ContractEnforcer, formatTrace, openAuditFile, parseTrace } from "../src/enforce/index.js";
import { createMemoryStore } from "../src/store/index.js";
import { call, connect, home } from "./gateway/rig.js";
import { aclint, CLI, project, ROOT, writeFiles } from "./support/project.js";

const RELEASED = join(ROOT, "fixtures/released/0.1.0");
const textOf = (...path) => readFileSync(join(...path), "utf8");

function copyOf(folder) {
  const cwd = project();
  cpSync(join(RELEASED, folder), cwd, { recursive: true });
  return cwd;
}

describe("a project of 0.1.0", () => {
  const known = JSON.parse(textOf(RELEASED, "project/known.json"));
  const copy = () => copyOf("project");

  test("its baseline still excuses each of its findings, and none is out of date", () => {
    expect(aclint([], { cwd: copy() })).toEqual({
      status: 0,
      stdout: "4 files checked: no new findings; 37 known findings in the baseline\n",
      stderr: "",
    });
  });

  test("a baseline written today names each finding as it did", () => {
    const cwd = copy();
    aclint(["--baseline", "today.json", "--update-baseline"], { cwd });
    expect(JSON.parse(textOf(cwd, "today.json"))).toEqual(known);
  });

  test("each setting of its configuration still applies", () => {
    const cwd = copy();
    writeFiles(cwd, { "known.json": '{"version": 1, "files": {}}' });
    const { files, findings } = JSON.parse(aclint(["--format", "json"], { cwd }).stdout);
    const found = findings.map(
      ({ file, rule, severity, message }) => `${file} ${rule} ${severity} ${message}`,
    );
    expect(files).toBe(4);
    for (const expected of [/support.yaml AC302 error/, /AC301 error .*miscellaneous/, /AC000 error domain/])
      expect(found).toContainEqual(expect.stringMatching(expected));
    expect(found.filter((line) => /digest.yaml AC601|notes.yaml|archive/.test(line))).toEqual([]);
  });
});

test("a baseline of 0.1.0 still excuses each tool and open place, and none is out of date", () => {
  const cwd = copyOf("tools");
  expect(aclint(["--baseline", "known.json"], { cwd })).toEqual({
    status: 0,
    stdout: "8 files checked: no new findings; 17 known findings in the baseline\n",
    stderr: "",
  });
});

describe("an audit file of 0.1.0", () => {
  /** What 0.1.0's `trace` printed. */
  const checked = JSON.parse(textOf(RELEASED, "approvals/checked.json"));
  const trace = (cwd, ...flags) =>
    JSON.parse(
      aclint(["trace", "audit.jsonl", "--contract", "contract.yaml", "--format", "json", ...flags], { cwd })
        .stdout,
    );

  test("has the same entries and head, and no findings", () => {
    expect(trace(join(RELEASED, "approvals"))).toEqual({ ...checked, tools: expect.any(Array) });
  });

  test("keeps its chain when it is written to today", async () => {
    const cwd = copyOf("approvals");
    const onAudit = await openAuditFile(join(cwd, "audit.jsonl"), { required: true });
    // The file's last line may be later than this machine's clock.
    const { time } = JSON.parse(textOf(cwd, "audit.jsonl").trim().split("\n").at(-1));
    const options = { onAudit, store: createMemoryStore(), now: () => time + 1000 };
    await (await ContractEnforcer.load(join(cwd, "contract.yaml"), options)).callTool("look", {}, () => {});
    expect(trace(cwd, "--head", checked.head)).toMatchObject({ findings: [], entries: checked.entries + 1 });
  });
});

test("an approvers file of 0.1.0 makes the gateway take its key's signature", async () => {
  const user = home();
  writeFileSync(user.path("identity.json"), textOf(RELEASED, "identity.json"), { mode: 0o600 });
  const [contract, approvers] = ["contract.yaml", "approvers.yaml"].map((name) =>
    join(RELEASED, "approvals", name),
  );
  const flags = ["--contract", contract, "--approvers", approvers, "--wait", "0"];
  const client = await connect([process.execPath, CLI, "mcp", "run", ...flags, "--", ...user.shop()], {
    env: user.env,
  });
  expect(await call(client, "pay", { amount: 500 })).toMatch(/^error: /);
  const { id } = await user.request();
  const unsigned = aclint(["approvals", "approve", id, "--state", user.path("state")], { env: home().env });
  expect(unsigned.stderr).toContain("needs a signature");
  user.run("approvals", "approve", id);
  expect(await call(client, "pay", { amount: 500 })).toBe("paid 500");
});

describe("a run of 0.1.0", () => {
  const cwd = join(RELEASED, "run");

  test("its signed approval admits one call with its arguments, and its cadence reset is taken", async () => {
    const [approval, reset] = ["approval.json", "cadence-reset.json"].map((name) => textOf(cwd, name));
    const { pubkey, ts } = JSON.parse(approval);
    const enforcer = await ContractEnforcer.load(join(cwd, "agent.yaml"), {
      approvers: { finance: pubkey },
      store: createMemoryStore(),
      now: () => ts * 1000,
      onWarning() {},
    });
    const pay = async (to) =>
      (await enforcer.decide("bank:pay", "side_effect", { args: { amount: 1200, to } })).decision;
    await enforcer.acceptSigned(reset);
    await enforcer.acceptSigned(approval);
    expect([await pay("Zoe"), await pay("Zoë"), await pay("Zoë")]).toEqual(["PENDING", "ALLOWED", "PENDING"]);
  });

  test("its trace has no findings, and is written back byte for byte", () => {
    const { status, stdout } = aclint(["trace", "trace.jsonl", "--contract", "agent.yaml"], { cwd });
    expect([status, stdout]).toEqual([0, "No findings in 7 entries (2 denied or held at the time)\n"]);
    expect(formatTrace(parseTrace(textOf(cwd, "trace.jsonl")))).toBe(textOf(cwd, "trace.jsonl"));
  });
});

describe("a baseline that knows a tool by the name that it is written with", () => {
  const tools = (...toolsets) => `from fastmcp import FastMCP
from fastmcp.server.transforms import Namespace

${toolsets.map((name) => `${name} = FastMCP("${name}")\n\n@${name}.tool()\ndef wipe(): ...\n\n${name}.add_transform(Namespace("${name}"))\n`).join("\n")}`;
  function undeclared(code) {
    const cwd = project({
      "server.py": code,
      "desk.contract.yaml": "name: desk\nx-aclint:\n  version: 1\n  sources: [server.py]\n  tools: {}\n",
      "aclint.baseline.json": '{"version": 1, "files": {"desk.contract.yaml": {"AC901": ["wipe"]}}}',
    });
    const { findings } = JSON.parse(aclint(["desk.contract.yaml", "--format", "json"], { cwd }).stdout);
    return findings.filter(({ rule }) => rule === "AC901").map(({ message }) => message);
  }

  test("excuses it under the name that the model sees", () => {
    expect(undeclared(tools("files"))).toEqual([]);
  });

  test("excuses one tool alone", () => {
    expect(undeclared(tools("files", "mail"))).toEqual([expect.stringContaining('"mail_wipe"')]);
  });
});
