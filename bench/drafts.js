// Drafts a contract for each labelled agent, then lints and loads it: node bench/drafts.js LABELS.json CHECKOUTS [ID...]
// It takes what accuracy.js takes. Each draft is written into its checkout, as `sources` cannot leave a repository,
// and is removed again.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ContractEnforcer } from "../lib/runtime/index.js";
import { labelledAgents } from "./labels.js";
import { CLI, table } from "./measure.js";

const DRAFT = `draft-${process.pid}.contract.yaml`;

async function check({ id, cwd, paths }) {
  const aclint = (...args) =>
    spawnSync(process.execPath, [CLI, ...args], { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  const file = join(cwd, DRAFT);
  try {
    const { status, stderr } = aclint("init", DRAFT, ...paths.flatMap((path) => ["--from", path]));
    if (status !== 0) throw new Error(stderr.trim());
    writeFileSync(file, readFileSync(file, "utf8").replace(/^provisional:.*\n/m, ""));
    // AC901 is an error, and does not depend on that line.
    const { findings } = JSON.parse(aclint("--format", "json", DRAFT).stdout);
    const rulesOf = (severity) => findings.filter((one) => one.severity === severity).map(({ rule }) => rule);
    if (rulesOf("error").length > 0) throw new Error(rulesOf("error").join(", "));
    await ContractEnforcer.load(file);
    return [id, "no error, and loads", [...new Set(rulesOf("warning"))].join(", ")];
  } catch (error) {
    process.exitCode = 1;
    return [id, `${error.message} (missed)`, ""];
  } finally {
    rmSync(file, { force: true });
  }
}

const rows = [];
for (const agent of labelledAgents()) rows.push(await check(agent));
table("Each draft, once its `provisional` line is gone", ["Agent", "Result", "Warnings"], rows);
