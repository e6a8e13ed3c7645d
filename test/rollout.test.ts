import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { call, connect, FILESYSTEM } from "./gateway/rig.js";
import { runAction } from "./support/action.js";
import { codeBlocks, follow, pageOf, userProject } from "./support/docs.js";
import { commit, git, write } from "./support/git.js";
import { listening } from "./support/http.js";
import { aclint, project } from "./support/project.js";

test("the page takes a team from an inventory to enforcing with a notification", async () => {
  const notes = project({ "todo.txt": "buy tea", "drafts/old.txt": "" });
  // This npx runs the installed server, so that nothing is fetched.
  const npx = `#!/bin/sh\nshift 2\nexec "${FILESYSTEM.join('" "')}" "$@"\n`;
  const cwd = userProject({ "bin/npx": npx, ".gitignore": "node_modules\n" });
  const blocks = codeBlocks(pageOf("docs/rollout.md").replaceAll("/srv/notes", notes));
  const step = (heading) =>
    follow(
      blocks.filter((block) => block.heading.startsWith(heading)),
      { cwd },
    );
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  function agent(webhook) {
    const { command, args, env } = JSON.parse(read(".mcp.json").replace("${APPROVALS_WEBHOOK}", webhook))
      .mcpServers.notes;
    const PATH = [join(cwd, "bin"), dirname(process.execPath), process.env.PATH].join(":");
    return connect([command, ...args], { cwd, env: { ...env, PATH, ACLINT_HOME: cwd } });
  }
  const save = (client, path) => call(client, "write_file", { path: `${notes}/${path}`, content: "new" });

  step("Rolling out");
  step("1.");
  expect([read("inventory.md"), read("inventory.csv")]).toEqual([
    expect.stringContaining("```mermaid"),
    expect.stringContaining("server,notes"),
  ]);

  step("2.");
  git(cwd, "init", "--quiet", "--initial-branch", "main");
  const base = commit(cwd, {});
  const given = parse(read(".github/workflows/aclint.yml")).jobs.aclint.steps[1].with;
  const inputs = { "fail-on-widening": String(given["fail-on-widening"]), "diff-base": base };
  expect((await runAction(process.execPath, cwd, { inputs })).summary).toMatch(/^# ✅ aclint passed\n/);
  write(cwd, { "aclint.config.yaml": "rules: {}" });
  expect(await runAction(process.execPath, cwd, { inputs })).toMatchObject({
    status: 1,
    summary: expect.stringMatching(
      /^# ❌ aclint failed: \d changes may widen authority\n\n- Review [^]*no longer extends/,
    ),
  });
  git(cwd, "checkout", "aclint.config.yaml");

  step("3.");
  const observed = await agent();
  await call(observed, "read_text_file", { path: `${notes}/todo.txt` });
  await call(observed, "list_directory", { path: notes });
  for (const path of ["drafts/a.txt", "drafts/b.txt", "todo.txt"]) await save(observed, path);
  await observed.close();
  expect(readFileSync(`${notes}/todo.txt`, "utf8")).toBe("new");

  step("4.");
  step("5.");
  const channel = createServer();
  const enforced = await agent(await listening(channel));
  expect(await save(enforced, "elsewhere.txt")).toMatch(/^error: .*within/);
  const held = save(enforced, "drafts/c.txt");
  const [request, response] = await once(channel, "request");
  const { text } = await json(request);
  response.end();
  expect(existsSync(`${notes}/drafts/c.txt`)).toBe(false);
  const [, id] = /aclint approvals show (\w+)/.exec(text);
  expect(aclint(["approvals", "approve", id], { env: { ACLINT_HOME: cwd } }).status).toBe(0);
  expect(await held).not.toMatch(/^error/);

  const contract = read("contract.yaml");
  step("6.");
  expect(read("contract.yaml")).toBe(contract);
});
