// Runs the diff along the last commits of some checkouts: node bench/history.js COUNT CHECKOUT...
// It prints one line of JSON for each commit. With OTHER_CLI set, that program is run on each commit that is stopped.
import { execFileSync, spawnSync } from "node:child_process";
import { basename } from "node:path";
import { CLI } from "./measure.js";

const [count, ...checkouts] = process.argv.slice(2);
if (checkouts.length === 0) {
  console.error("usage: node bench/history.js COUNT CHECKOUT...");
  process.exit(2);
}

function diff(cli, cwd) {
  const args = [cli, "diff", "--base", "HEAD^", "--format", "json"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const changes = stdout ? JSON.parse(stdout).changes : [];
  return {
    status,
    changes: changes.filter(({ direction }) => direction !== "narrows"),
    error: stderr || undefined,
  };
}

for (const cwd of checkouts) {
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  const head = git("rev-parse", "HEAD");
  for (const line of git("log", "--first-parent", `--max-count=${count}`, "--format=%h %s").split("\n")) {
    const [commit, ...subject] = line.split(" ");
    git("checkout", "--quiet", "--force", commit);
    const ours = diff(CLI, cwd);
    const other = ours.status !== 0 && process.env.OTHER_CLI ? diff(process.env.OTHER_CLI, cwd) : undefined;
    console.log(
      JSON.stringify({ application: basename(cwd), commit, subject: subject.join(" "), ...ours, other }),
    );
  }
  git("checkout", "--quiet", "--force", head);
}
