import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";

/**
 * The agents that the command line names: LABELS.json CHECKOUTS [ID...]. CHECKOUTS holds each repository as
 * OWNER/NAME, at the commit that the labels give.
 */
export function labelledAgents() {
  const [script, labelsFile, checkouts, ...only] = process.argv.slice(1);
  if (!checkouts) {
    console.error(`usage: node bench/${basename(script)} LABELS.json CHECKOUTS [ID...]`);
    process.exit(2);
  }
  const agents = JSON.parse(readFileSync(labelsFile, "utf8"));
  return agents
    .filter(({ id }) => only.length === 0 || only.includes(id))
    .map((agent) => {
      const cwd = join(checkouts, agent.repo);
      const head = execFileSync("git", ["rev-parse", "HEAD"], { cwd, encoding: "utf8" }).trim();
      if (head !== agent.commit) throw new Error(`${cwd} is not at ${agent.commit}`);
      return { ...agent, cwd };
    });
}
