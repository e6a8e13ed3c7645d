import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import * as runtime from "../../src/enforce/index.js";
import { closing } from "../store/stores.js";
import { project, ROOT } from "../support/project.js";
import { NO_REDIS, startRedis } from "../support/redis.js";
import { budgetOf, contractFile } from "./agent.js";

/** For each action on its stdin, it makes 50 attempts, ten at a time, and prints how many were allowed. */
const RACER = `
  import { createInterface } from "node:readline";
  import * as runtime from "aclint/runtime";
  const [file, open, place] = process.argv.slice(1);
  const enforcer = await runtime.ContractEnforcer.load(file, { store: await runtime[open](place), onWarning() {} });
  console.log("ready");
  for await (const action of createInterface(process.stdin)) {
    let allowed = 0;
    for (let wave = 0; wave < 5; wave++) {
      const attempts = Array.from({ length: 10 }, () => enforcer.decide(action, "side_effect"));
      allowed += (await Promise.all(attempts)).filter(({ decision }) => decision === "ALLOWED").length;
    }
    console.log(allowed);
  }`;

function startRacer(args) {
  const options = { cwd: ROOT, stdio: ["pipe", "pipe", "inherit"] };
  const child = spawn(process.execPath, ["--input-type=module", "--eval", RACER, ...args], options);
  onTestFinished(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return { child, answer: async () => (await lines.next()).value };
}

for (const { name, open, place, skip } of [
  { name: "LMDB", open: "openLmdbStore", place: project },
  { name: "Redis", open: "openRedisStore", place: async () => (await startRedis()).url, skip: NO_REDIS },
]) {
  describe.skipIf(skip)(name, () => {
    test("four processes racing on one grant, then on one budget, admit exactly the allowed number", async () => {
      const [file, where] = [contractFile(budgetOf(101)), await place()];
      const racers = Array.from({ length: 4 }, () => startRacer([file, open, where]));
      const answers = () => Promise.all(racers.map(({ answer }) => answer()));
      async function race(action) {
        for (const { child } of racers) child.stdin.write(`${action}\n`);
        return (await answers()).reduce((sum, allowed) => sum + Number(allowed), 0);
      }
      expect(await answers()).toEqual(Array(4).fill("ready"));

      const enforcer = await runtime.ContractEnforcer.load(file, {
        store: await closing(runtime[open](where)),
      });
      await enforcer.approve("merge");
      expect(await race("merge")).toBe(1);
      expect(await race("comment")).toBe(100);
    });
  });
}
