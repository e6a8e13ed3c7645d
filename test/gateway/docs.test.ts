import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks, follow, pageOf, userProject } from "../support/docs.js";
import { aclint, project } from "../support/project.js";
import { call, connect, ERAS, FILESYSTEM, home } from "./rig.js";

const PAGE = pageOf("docs/gateway.md");

test.each(ERAS)("the four steps guard a filesystem server for a %s client", async (era) => {
  const notes = project({ "todo.txt": "buy tea", "drafts/old.txt": "" });
  // This npx runs the installed server, so that nothing is fetched.
  const npx = `#!/bin/sh\nshift 2\nexec "${FILESYSTEM.join('" "')}" "$@"\n`;
  const cwd = userProject({ "bin/npx": npx });
  const page = PAGE.replaceAll("/home/me/notes", notes).replaceAll("/home/me/guard", cwd);
  const [list, init, review, settings] = codeBlocks(page);

  follow([list, init, review], { cwd });
  expect(aclint([], { cwd }).status).toBe(0);
  const { command, args } = JSON.parse(settings.code).mcpServers.notes;
  const env = { HOME: cwd, PATH: [join(cwd, "bin"), dirname(process.execPath), process.env.PATH].join(":") };
  const answers = [true, false];
  const handlers = {
    "elicitation/create": () => ({ action: "accept", content: { approve: answers.shift() } }),
  };
  const client = await connect([command, ...args], { era, env, cwd: "/", handlers });

  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect([names.length, names.includes("move_file")]).toEqual([12, false]);
  expect(await call(client, "read_text_file", { path: `${notes}/todo.txt` })).toBe("buy tea");
  const write = (path) => call(client, "write_file", { path: `${notes}/${path}`, content: "new" });
  expect(await write("drafts/../todo.txt")).toMatch(/^error: .*within/);
  expect(await write("drafts/yes.txt")).not.toMatch(/^error/);
  expect(await write("drafts/no.txt")).toMatch(/^error: .*rejected/);
  expect([
    readFileSync(`${notes}/todo.txt`, "utf8"),
    readFileSync(`${notes}/drafts/yes.txt`, "utf8"),
    existsSync(`${notes}/drafts/no.txt`),
  ]).toEqual(["buy tea", "new", false]);
});

test("the example of an approvers file is accepted", () => {
  const user = home(undefined, {
    "approvers.yaml": codeBlocks(PAGE).find(({ language }) => language === "yaml").code,
  });
  const command = user.gateway(user.shop(), "--approvers", "approvers.yaml");
  expect(user.run(...command.slice(2))).toEqual({ status: 0, stdout: "", stderr: "" });
});
