import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { project, ROOT } from "./project.js";

export const ACTION = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));

/** This Node, and the runner's own version of it when .ci/run has installed that too. */
export const NODES = [process.execPath, process.env.ACLINT_ACTION_NODE].filter(Boolean);

/** Runs the committed bundle as the runner does: far from any node_modules, with action.yml's defaults. */
export async function runAction(node, cwd, { inputs = {}, event = "workflow_dispatch", payload = {} } = {}) {
  const runner = project({ "event.json": JSON.stringify(payload), summary: "", output: "" });
  cpSync(join(ROOT, "dist"), join(runner, "dist"), { recursive: true });
  const given = Object.entries(ACTION.inputs).map(([name, input]) => [
    `INPUT_${name.toUpperCase()}`,
    inputs[name] ?? input.default,
  ]);
  const env = {
    ...Object.fromEntries(given),
    PATH: process.env.PATH,
    HOME: runner,
    GITHUB_ACTIONS: "true",
    GITHUB_WORKSPACE: cwd,
    GITHUB_EVENT_NAME: event,
    GITHUB_EVENT_PATH: join(runner, "event.json"),
    GITHUB_STEP_SUMMARY: join(runner, "summary"),
    GITHUB_OUTPUT: join(runner, "output"),
  };
  const { status, stdout, stderr } = await new Promise((resolve) => {
    execFile(
      node,
      [join(runner, ACTION.runs.main)],
      { cwd, env, maxBuffer: 2 ** 28 },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
  const read = (file) => (existsSync(file) ? readFileSync(file, "utf8") : undefined);
  const outputs = Object.fromEntries(
    Array.from(read(env.GITHUB_OUTPUT).matchAll(/^(.+)<<.+\n(.*)\n/gm), ([, name, value]) => [name, value]),
  );
  return {
    status,
    stdout,
    stderr,
    outputs,
    annotations: stdout.split("\n").filter((line) => /^::(error|warning|notice)/.test(line)),
    summary: read(env.GITHUB_STEP_SUMMARY),
    sarif: outputs["sarif-file"] && read(join(cwd, outputs["sarif-file"])),
  };
}
