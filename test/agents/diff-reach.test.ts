import { expect, test } from "vitest";
import { aiAgent } from "../support/agents.js";
import { commit, repository } from "../support/git.js";
import { NOTES } from "../support/notes-server.js";
import { aclint } from "../support/project.js";
import { changes } from "./changes.js";

const IMPORTS = `import { exec, execFile } from "node:child_process";
import fs from "node:fs";
import { quote } from "shell-quote";
import { z } from "zod";
let db;
`;

const agent = (body, { names = "x, y", more = "", other = "1" } = {}) => {
  const schema = names.split(", ").map((name) => `${name}: z.string()`);
  return {
    "a.ts": `${IMPORTS}${more}\n${aiAgent(
      `t: tool({ inputSchema: z.object({ ${schema} }), execute: ({ ${names} }) => { ${body} } })`,
      `other: tool({ execute: () => ${other} })`,
    )}`,
  };
};

test.each([
  ["", "execFile('ls')", "starts a process"],
  ["execFile('ls')", "exec('ls')", "runs a shell command"],
  ["execFile('ls')", "execFile('ls', [x])", 'starts a process whose command line has its argument "x"'],
  [
    "execFile('ls', [x])",
    "execFile('ls', [x, y])",
    'starts a process whose command line has its argument "y"',
  ],
  ["exec(`ls ${quote([x])}`)", "exec(`ls ${x}`)", 'runs a shell command that is built from its argument "x"'],
  [
    "if (!/^\\w+$/.test(x)) return; exec(`ls ${x}`)",
    "exec(`ls ${x}`)",
    'runs a shell command that is built from its argument "x"',
  ],
  ["execFile('ls', [x])", "execFile(x)", "runs any command that it is given"],
  [
    "db.query('SELECT a FROM b WHERE c = ?', [x])",
    "db.query(`SELECT a FROM b WHERE c = '${x}'`)",
    'runs SQL into which it splices its argument "x"',
  ],
  ["db.query('SELECT a FROM b')", "db.query('SELECT a FROM b'); db.query('DELETE FROM b')", "deletes by SQL"],
  ["fs.readFileSync('a')", "fs.readFileSync(x)", 'reads files at a path that comes from its argument "x"'],
  ["fs.writeFileSync(x)", "fs.rmSync(x)", "deletes files"],
  ["fs.writeFileSync('log')", "fs.writeFileSync('log'); fs.rmSync('/data')", "deletes files"],
  ["execFile(x)", "exec(x)", "runs a shell command"],
  [
    "fetch('https://a.example/' + x)",
    "fetch(new URL(x, 'https://a.example/'))",
    'makes HTTP requests to a host that comes from its argument "x"',
  ],
  [
    "fetch('https://a.example/')",
    "fetch('https://a.example/'); fetch('https://b.example/')",
    'makes HTTP requests to "b.example"',
  ],
  ["", "eval(x)", "runs any code that it is given"],
])("{%s} becoming {%s} widens", async (before, after, predicate) => {
  expect(await changes(agent(before), agent(after))).toEqual([`widens: the tool "t" now ${predicate}`]);
});

test("each new capability has a row, and losing one narrows", async () => {
  const both = agent("fs.writeFileSync('a'); execFile('ls')");
  expect(await changes(agent(""), both)).toEqual([
    'widens: the tool "t" now writes files',
    'widens: the tool "t" now starts a process',
  ]);
  expect(await changes(agent("exec(x)"), agent("exec(`ls ${x}`)"))).toEqual([
    'narrows: the tool "t" no longer runs any command that it is given',
  ]);
  expect(await changes(agent("exec(`ls ${x}`)"), agent("execFile('ls', [x])"))).toEqual([
    'narrows: the tool "t" no longer runs a shell command that is built from its argument "x"',
  ]);
});

test.each([
  ["a helper is extracted", agent("list(x)", { more: "const list = (name) => exec('ls ' + name);" })],
  ["the argument is renamed", agent("exec(`ls ${folder}`)", { names: "folder, y" })],
  ["the command is edited, and run twice", agent("exec(`ls -l ${x}`); exec(`du ${x}`)")],
])("it is no change when %s", async (_, after) => {
  expect(await changes(agent("exec(`ls ${x}`)"), after)).toEqual([]);
});

test("a helper that clears a temporary file away is no change", async () => {
  const more = "function save() { fs.writeFileSync('a'); fs.rmSync('a.tmp'); }";
  expect(await changes(agent("fs.writeFileSync('a')"), agent("save()", { more }))).toEqual([]);
});

test.each([
  ["fs.rmSync('/data', { recursive: true })", true],
  ["const tmp = '/data'; fs.rmSync(tmp)", true],
  ["fs.rmSync('/tmp/../data')", true],
  ["fs.rmSync('templates')", true],
  ["fs.rmSync(process.env.DATA)", true],
  ["fs.rmSync(process.env.A ? 'a.tmp' : '/data')", true],
  ["fs.rmSync('.cache/pages', { recursive: true })", false],
  ["fs.rmSync(process.env.TEMP_DIR)", false],
  ["const folder = fs.mkdtempSync('a'); fs.rmSync(`${folder}/b`)", false],
])("a helper's %s is a deletion: %s", async (code, isSeen) => {
  const saving = (rest) => agent("save()", { more: `function save() { fs.writeFileSync('a'); ${rest} }` });
  expect((await changes(saving(""), saving(code))).join().includes("deletes files")).toBe(isSeen);
});

test("a read of a fixed file is no change only if another tool of the agent makes it", async () => {
  const other = "fs.readFileSync('settings.json')";
  expect(await changes(agent("", { other }), agent(other, { other }))).toEqual([]);
  expect(await changes(agent("", { other }), agent("fs.readFileSync('.env')", { other }))).toEqual([
    'widens: the tool "t" now reads files',
  ]);
});

test("code that goes out of sight narrows nothing", async () => {
  const before = agent("exec(`ls ${x}`)");
  const chain = Array.from({ length: 200 }, (_, n) => `function f${n}(a) { f${n + 1}(a) }`).join("\n");
  expect(await changes(before, agent("db.plugin.start(x)"))).toEqual([]);
  expect(await changes(before, agent("f0(x)", { more: chain }))).toEqual([
    'unclear: the tool "t" now has more code than can be followed',
  ]);
  const handled = (execute) => ({
    "a.ts": `import { run } from "elsewhere";\n${aiAgent(`t: tool({ execute: ${execute} })`)}`,
  });
  expect(await changes(handled("() => 1"), handled("run"))).toEqual([
    'unclear: the tool "t" now runs code that cannot be found',
  ]);
});

test("suppressing an injection is a change to review", async () => {
  const lib = NOTES.injected["lib.py"].replace(
    "    return",
    "    # aclint-disable-next-line AC911 -- fine\n    return",
  );
  expect(await changes(NOTES.injected, { "lib.py": lib }, /./)).toEqual([
    expect.stringMatching(/^unclear: .*AC911.* is now suppressed/),
  ]);
});

test("an edit to a helper alone is stopped, with the way to it", () => {
  const cwd = repository(NOTES.inMemory);
  commit(cwd, NOTES.injected);
  const { status, stdout } = aclint(["diff", "--base", "HEAD^"], { cwd });
  expect(status).toBe(1);
  expect(stdout).toMatchInlineSnapshot(`
    "widens: the tool "get_note" now runs a shell command that is built from its argument "name"
      --> lib.py:4
      = via: get_note (server.py:8) → lookup (lib.py:4) → subprocess.run

    Authority changes: 1 widens. Compared 1 agent and 1 tool, and of a tool's code only what it reaches
    "
  `);
  expect(aclint(["tools", "list"], { cwd }).stdout).toMatchInlineSnapshot(`
    "server.py (mcp)
      7  unknown      get_note  "get", but an argument goes into a command
                        reaches exec through a shell (from "name")

    1 tool: 1 unknown
    "
  `);
  expect(JSON.parse(aclint(["tools", "list", "--format", "json"], { cwd }).stdout).tools[0].reaches).toEqual([
    { capability: "exec", file: "lib.py", line: 4, arguments: ["name"], shell: true },
  ]);
});
