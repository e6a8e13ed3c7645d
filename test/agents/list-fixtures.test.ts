import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/git.js";
import { aclint, ROOT } from "../support/project.js";

const CASES = JSON.parse(readFileSync(join(ROOT, "fixtures/agents/lists.json"), "utf8"));

for (const { name, why, tools, approvals = {}, open, files } of CASES) {
  test(`${name}: ${why}`, () => {
    const { stdout, ...rest } = aclint(["tools", "list", "--format", "json"], { cwd: repository(files) });
    expect(rest).toEqual({ status: 0, stderr: "" });
    const list = JSON.parse(stdout);
    expect(list.tools.map((tool) => tool.name).sort()).toEqual(Object.keys(tools).sort());
    for (const tool of list.tools) {
      expect([tools[tool.name]].flat(), tool.name).toContain(tool.effect);
      expect(tool.approval, tool.name).toBe(approvals[tool.name]);
    }
    if (open)
      expect(list.open.map(({ reason }) => reason)).toEqual(
        open.map((part) => expect.stringContaining(part)),
      );
  });
}
