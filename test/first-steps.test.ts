import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { runAction } from "./support/action.js";
import { codeBlocks, follow, pageOf, userProject } from "./support/docs.js";
import { commit, git } from "./support/git.js";
import { aclint, ROOT } from "./support/project.js";

const SDK = ["ai", "zod"];

test("the README's examples do what they say, in order", () => {
  const cwd = userProject({ "package.json": '{ "type": "module" }', ".gitignore": "node_modules" }, SDK);
  cpSync(join(ROOT, "examples/shop"), join(cwd, "examples/shop"), { recursive: true });
  git(cwd, "init", "--quiet", "--initial-branch", "main");
  commit(cwd, {});
  // The commands for a fresh clone have the next test.
  const isExample = ({ language, code }) => language !== "yaml" && !code.startsWith("npm ci");
  follow(codeBlocks(pageOf("README.md")).filter(isExample), { cwd });

  // Once its draft is reviewed, the guarded agent starts, and its tools are still the contract's.
  const code = "sed -i.old /^provisional/d contract.yaml && node examples/shop/agent.js";
  follow([{ language: "sh", code }], { cwd });
  expect(aclint(["contract.yaml"], { cwd }).stdout).toBe("1 file checked: no findings\n");
});

test("the README's first command from a fresh clone passes", () => {
  const { code } = codeBlocks(pageOf("README.md")).find(({ language }) => language === "sh");
  const commands = Array.from(code.matchAll(/npx aclint ([^&#]+)/g), ([, args]) => args.trim().split(" "));
  expect(commands.map((args) => aclint(args).status)).toEqual([0, 0]);
});

test("the tutorial leads from no contract to a blocked pull request and an approved call", async () => {
  const cwd = userProject({ "git.config": "[user]\nname = test\nemail = test@example.com\n" }, SDK);
  const options = { cwd, env: { GIT_CONFIG_GLOBAL: join(cwd, "git.config") } };
  const [install, ...blocks] = codeBlocks(pageOf("docs/tutorial.md"));
  expect(install.code).toMatch(/npm install .*aclint ai@6 zod$/m);
  const inputs = parse(blocks.find(({ language }) => language === "yaml").code).jobs.aclint.steps.at(-1).with;
  const openPullRequest = async (...labels) => {
    git(cwd, "commit", "--quiet", "--all", "--allow-empty", "--message", "change");
    const pull_request = {
      base: { sha: git(cwd, "rev-parse", "main") },
      head: { sha: git(cwd, "rev-parse", "HEAD") },
      labels: labels.map((name) => ({ name })),
    };
    const activity = labels.length > 0 ? { action: "labeled", label: pull_request.labels[0] } : {};
    const event = { inputs, event: "pull_request", payload: { pull_request, ...activity } };
    const { status, outputs, summary } = await runAction(process.execPath, cwd, event);
    expect(summary).toContain("Compared the contracts and 3 tools");
    expect(summary).toContain(`The base is commit ${pull_request.base.sha}.`);
    return [status, outputs.errors, outputs.widenings];
  };

  const mend = blocks.findLastIndex(({ language }) => language === "diff");
  follow(blocks.slice(0, mend), options);
  expect(await openPullRequest()).toEqual([1, "1", "1"]);

  follow(blocks.slice(mend), options);
  expect(await openPullRequest()).toEqual([1, "0", "1"]);
  expect(await openPullRequest("authority-approved")).toEqual([0, "0", "1"]);
});
