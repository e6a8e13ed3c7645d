import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseFile } from "../../src/base/source/parse.js";
import { aclint, project } from "../support/project.js";

test.each([
  [[]],
  [["--spec-version", "1"]],
  [["--spec-version", "1.1", "--domain", "finance"]],
  [["agents/a.contract.json"]],
])("init %j lints clean", (args) => {
  const cwd = project();
  expect(aclint(["init", ...args], { cwd }).status).toBe(0);
  expect(aclint([], { cwd }).stdout).toBe("1 file checked: no findings\n");
});

test("init never overwrites without --force", () => {
  const cwd = project({ "contract.yaml": "mine" });
  expect(aclint(["init"], { cwd })).toMatchObject({
    status: 2,
    stderr: 'aclint: "contract.yaml" exists; --update adds new tools to it, and --force replaces it\n',
  });
  expect(readFileSync(join(cwd, "contract.yaml"), "utf8")).toBe("mine");
  expect(aclint(["init", "--force"], { cwd }).status).toBe(0);
  expect(readFileSync(join(cwd, "contract.yaml"), "utf8")).toContain("version: 1.2");
});

test.each(["no", "010", 'a"\npermissions: [root:all] # \u2028\x7f', "*x: $& 😀 \\"])(
  "the name %j stays text",
  (name) => {
    const cwd = project();
    aclint(["init", "--name", name, "--domain", name], { cwd });
    const [{ value }] = parseFile(readFileSync(join(cwd, "contract.yaml")), "contract.yaml").documents;
    expect(value).toMatchObject({
      system: { name },
      domain: name,
      permissions: ["tickets:read", "tickets:comment"],
    });
  },
);
