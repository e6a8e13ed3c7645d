import { expect, test } from "vitest";
import { runAction } from "../support/action.js";
import { branch, git } from "../support/git.js";
import { aclint } from "../support/project.js";

const agent = (...names) =>
  `import { tool } from "ai";\n${names.map((name) => `export const ${name} = tool({ execute() {} });`).join("\n")}`;

const LARGE = {
  ...Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`site/page${index}.ts`, "export {};"])),
  "shop/package.json": "{}",
  "shop/agent.ts": agent("getOrder"),
  "desk/package.json": "{}",
  "desk/agent.ts": agent("getTicket", "getUser", "getTeam"),
};
const diff = (after) => aclint(["diff", "--base", "main"], { cwd: branch(LARGE, after) });

test("the last line counts only what was read, and says so", () => {
  const { status, stdout } = diff({ "shop/agent.ts": agent("getOrder", "deleteOrder") });
  expect(stdout).toMatch(
    /1 widens\. Compared 2 tools, .*\. Passed over the code that the change cannot affect\n$/,
  );
  expect(status).toBe(1);
});

test("a change that affects no agent does not claim that there is none", () => {
  expect(diff({ "README.md": "" })).toMatchObject({
    status: 0,
    stdout: "No changes in authority. The change affects no agent's code\n",
  });
});

test("the Action still tells a repository that it has tools and no contract", async () => {
  const cwd = branch(LARGE, { "README.md": "" });
  const inputs = { "diff-base": git(cwd, "rev-parse", "main") };
  const { status, summary } = await runAction(process.execPath, cwd, { inputs });
  expect(summary).toContain("there are tools");
  expect(summary).toContain("affects no agent");
  expect(status).toBe(0);
});
