import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { CLEAN } from "../support/contracts.js";
import { aclint, CLI, project } from "../support/project.js";
import { sarifRun } from "../support/sarif.js";

const DRAFT = `${CLEAN}provisional: true\n`;
const TYPO = `${CLEAN}aprovals:\n  - pay\n`;
const run = (files, ...args) => aclint(args, { cwd: project(files) });

test("text output reads like a compiler's", () => {
  expect(run({ "agents/contract.yaml": TYPO })).toEqual({
    status: 1,
    stderr: "",
    stdout: `error[AC002]: "aprovals" is not a contract key, so the approvals under it do not apply
 --> agents/contract.yaml:4:1
  |
4 | aprovals:
  | ^^^^^^^^
  = help: did you mean "approvals"?

1 file checked: 1 error
`,
  });
  expect(run({ "contract.yaml": CLEAN })).toEqual({
    status: 0,
    stdout: "1 file checked: no findings\n",
    stderr: "",
  });
});

test("carets line up under wide characters", () => {
  const { stdout } = run({ "contract.yaml": `${CLEAN}risk: {category: 金融😀, level: x}` });
  expect(stdout).toContain(`\n  | ${" ".repeat("risk: {category: , level: ".length + 6)}^\n`);
});

test("colour is for terminals and those who ask", () => {
  const coloured = (env) =>
    aclint([], { cwd: project({ "contract.yaml": TYPO }), env }).stdout.includes("\x1b[31m");
  expect([{}, { FORCE_COLOR: "1" }, { FORCE_COLOR: "1", NO_COLOR: "1" }].map(coloured)).toEqual([
    false,
    true,
    false,
  ]);
});

test("JSON has the documented shape", () => {
  expect(JSON.parse(run({ "contract.yaml": TYPO }, "lint", "--format", "json").stdout)).toEqual({
    files: 1,
    findings: [
      {
        file: "contract.yaml",
        rule: "AC002",
        severity: "error",
        message: expect.any(String),
        help: 'did you mean "approvals"?',
        path: "/aprovals",
        line: 4,
        column: 1,
        endLine: 4,
        endColumn: 9,
        fingerprint: expect.stringMatching(/^[\da-f]{20}$/),
      },
    ],
  });
});

test("GitHub annotations come worst first, with their properties escaped", () => {
  const lines = run(
    { "a,b%.yaml": DRAFT, "z.yaml": TYPO },
    "a,b%.yaml",
    "z.yaml",
    "--format=github",
  ).stdout.split("\n");
  expect(lines[0]).toMatch(/^::error file=z.yaml,line=4,endLine=4,col=1,endColumn=9,title=AC002::"aprovals"/);
  expect(lines[1]).toMatch(/^::warning file=a%2Cb%25.yaml,/);
});

describe("SARIF", () => {
  test("has encoded paths from the repository's root, and text that is not a placeholder or a link", () => {
    const folder = project({ ".git/HEAD": "", "sub/my agent#1.yaml": `${CLEAN}risk: {level: "{0} [a](1)"}` });
    const [result] = sarifRun(
      aclint(["my agent#1.yaml", "--format", "sarif"], { cwd: join(folder, "sub") }).stdout,
    ).results;
    expect(result.locations[0].physicalLocation.artifactLocation.uri).toBe("sub/my%20agent%231.yaml");
    expect(result.message.text).toContain(String.raw`"{{0}} \[a\](1)"`);
    expect(Object.keys(result.partialFingerprints)).toEqual(["aclint/v1"]);
  });

  test("of a clean run is valid, and alone on stdout", () => {
    const { status, stdout, stderr } = run({ "contract.yaml": CLEAN }, "--format", "sarif");
    expect([status, stderr]).toEqual([0, ""]);
    expect(sarifRun(stdout)).toMatchObject({
      results: [],
      columnKind: "utf16CodeUnits",
      invocations: [{ executionSuccessful: true }],
    });
  });

  test("keeps the 25,000 worst results, above which an upload is refused", () => {
    const many = `${CLEAN}capabilities: [${Array.from({ length: 25_001 }, (_, index) => `read_${index}`)}]\naprovals: []`;
    const [{ results }] = JSON.parse(run({ "contract.yaml": many }, "--format", "sarif").stdout).runs;
    expect([results.length, results[0].ruleId]).toEqual([25_000, "AC002"]);
  });
});

test.each([
  [[], 0],
  [["--fail-on", "warning"], 1],
  [["--fail-on", "note"], 1],
  [["--fail-on", "never"], 0],
])("a warning with %j exits %i", (args, status) => {
  expect(run({ "contract.yaml": DRAFT }, ...args).status).toBe(status);
});

test("--output takes the report, and leaves the count on stderr", () => {
  const cwd = project({ "contract.yaml": TYPO });
  expect(aclint(["--format", "json", "--output", "out/report.json"], { cwd })).toEqual({
    status: 1,
    stdout: "",
    stderr: "aclint: 1 file checked: 1 error\n",
  });
  expect(JSON.parse(readFileSync(join(cwd, "out/report.json"), "utf8")).findings).toHaveLength(1);
});

test("standard input is read for - or --stdin-filename", () => {
  const cwd = project({ "contract.yaml": CLEAN });
  expect(aclint(["-"], { cwd, input: TYPO }).stdout).toContain("--> <stdin>:4:1");
  expect(aclint(["--stdin-filename", "a.json"], { cwd, input: "{,}" }).stdout).toMatch(
    /invalid JSON[^]*1 file checked/,
  );
  expect(aclint(["-"], { cwd }).status).toBe(1);
});

test("validate checks syntax and schema, whatever suppressions and settings say", () => {
  const files = {
    "a.yaml": TYPO,
    "b.yaml": `# aclint-disable-file AC000 -- why\n${CLEAN}risk: 5`,
    "aclint.config.yaml": "rules: {schema: off, AC302: note}",
  };
  expect(["a.yaml", "b.yaml"].map((file) => run(files, "validate", file).status)).toEqual([0, 1]);
});

describe("--schema", () => {
  const messagesUnder = (schema, body) =>
    JSON.parse(
      run(
        { "contract.yaml": CLEAN + body, "team.json": JSON.stringify(schema) },
        "--schema",
        "team.json",
        "--format",
        "json",
      ).stdout,
    ).findings.map(({ message }) => message);
  const owner = { type: "object", required: ["team"], properties: { team: { type: "string" } } };

  test("takes a pattern with a needless escape, and one with a Unicode property", () => {
    const properties = { domain: { pattern: "^[a-z]+\\-[a-z]+$" }, "x-team": { pattern: "^\\p{Lu}" } };
    expect(messagesUnder({ properties }, "domain: a-b\nx-team: Équipe")).toEqual([]);
    expect(messagesUnder({ properties }, "domain: ab\nx-team: équipe")).toHaveLength(2);
  });

  test.each([
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
    undefined,
  ])("adds a schema of %s to ours", ($schema) => {
    expect(messagesUnder({ $schema, required: ["x-owner"] }, "domain: 5")).toEqual([
      'the contract has no "x-owner"',
      "domain is the number 5, which is not of type 'string'",
    ]);
  });

  test.each([owner, { $ref: "#/$defs/owner" }])(
    "judges a union by the branch that the type picks",
    (branch) => {
      const schema = {
        $defs: { owner },
        properties: { "x-owner": { oneOf: [{ type: "string", enum: ["none"] }, branch] } },
      };
      expect(messagesUnder(schema, "x-owner: {team: [a]}")).toEqual([
        "x-owner.team is a list, which is not of type 'string'",
      ]);
      expect(messagesUnder(schema, "x-owner: 5")).toEqual([
        "x-owner is the number 5, which is not of type 'string' or 'object'",
      ]);
    },
  );
});

test.each([
  [["--fromat", "json"], /unknown option "--fromat"; did you mean "--format"\?/],
  [["--format", "xml"], /--format must be text, json, sarif or github/],
  [["--schema"], /argument missing/],
  [["--schema", "gone.json"], /cannot read "gone.json"/],
  [["--schema", "bad.json"], /"bad.json" is not a usable JSON Schema/],
  [["--config", "gone.yaml"], /cannot read "gone.yaml"/],
  [["--baseline", "gone.json"], /cannot read "gone.json"/],
  [["--baseline", "bad.json"], /bad.json is not a baseline/],
  [["--output", "contract.yaml/x"], /cannot write "contract.yaml\/x"/],
  [["--fix", "-"], /cannot take standard input/],
  [["explain", "AC31"], /there is no rule "AC31"; did you mean/],
  [["webhook"], /use aclint webhook serve or aclint webhook send/],
])("%j is exit 2 and one line", (args, message) => {
  const { status, stdout, stderr } = run(
    { "contract.yaml": CLEAN, "bad.json": '{"type": "thing"}' },
    ...args,
  );
  expect([status, stdout, stderr.split("\n").length]).toEqual([2, "", 2]);
  expect(stderr).toMatch(message);
});

test("--fix keeps a file's mode and the link to it, leaves nothing behind, and is done in one run", () => {
  const cwd = project({ "real.yaml": `${CLEAN}provisional: no\n` });
  chmodSync(join(cwd, "real.yaml"), 0o640);
  symlinkSync("real.yaml", join(cwd, "contract.yaml"));
  expect(aclint([], { cwd }).stdout).toContain("2 fixable with --fix");
  expect(aclint(["--fix"], { cwd }).stdout).toBe("1 file checked: no findings; 1 file fixed\n");
  expect(aclint(["--fix"], { cwd }).stdout).toBe("1 file checked: no findings\n");
  expect(readFileSync(join(cwd, "real.yaml"), "utf8")).toBe(CLEAN);
  expect([
    statSync(join(cwd, "real.yaml")).mode & 0o777,
    lstatSync(join(cwd, "contract.yaml")).isSymbolicLink(),
    readdirSync(cwd).length,
  ]).toEqual([0o640, true, 2]);
});

describe("megabytes of output", () => {
  const start = () =>
    spawn(process.execPath, [CLI], {
      cwd: project({
        "contract.yaml": `${CLEAN}capabilities:\n${Array.from({ length: 10_000 }, (_, index) => `- read_${index}\n`).join("")}`,
      }),
    });

  test("arrive whole through a slow pipe", async () => {
    const child = start();
    await once(child.stdout, "readable");
    await setTimeout(300);
    const output = await text(child.stdout);
    expect([output.length > 2e6, output.endsWith("1 file checked: 10000 warnings\n")]).toEqual([true, true]);
  });

  test("end quietly when the reader leaves", async () => {
    const child = start();
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
  });
});

test("many files, on several threads, come back whole and in order", () => {
  const names = Array.from({ length: 1200 }, (_, index) => `${String(index).padStart(4, "0")}.contract.yaml`);
  const files = {
    ...Object.fromEntries(names.map((name) => [name, DRAFT])),
    "aclint.config.yaml": "rules: {AC810: error}",
  };
  const { findings } = JSON.parse(run(files, "--format", "json").stdout);
  expect(findings.map(({ file, severity }) => `${file} ${severity}`)).toEqual(
    names.map((name) => `${name} error`),
  );
});

test("every command that the help lists has its own", () => {
  const commands = Array.from(
    aclint(["--help"]).stdout.matchAll(/^ {2}([a-z]+(?: [a-z]+)?) {2,}/gm),
    ([, name]) => name,
  );
  expect(commands).toHaveLength(22);
  for (const name of commands) {
    expect(aclint([...name.split(" "), "--help"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(`^Usage: aclint \\[?${name}`),
    });
  }
  expect(aclint(["--version"]).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("explain lists the rules, and shows a page by id or name", () => {
  expect(aclint(["explain"]).stdout).toMatch(/AC301 vague-idle-behavior +warning/);
  expect(aclint(["explain", "ac301"]).stdout).toContain("## Bad");
  expect(aclint(["explain", "vague-idle-behavior"])).toEqual(aclint(["explain", "AC301"]));
});
