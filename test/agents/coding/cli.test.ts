import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { lintFiles } from "../../../lib/index.js";
import { branch, changesIn, link } from "../../support/git.js";
import { aclint, project } from "../../support/project.js";
import { sarifRun } from "../../support/sarif.js";
import { textsOf } from "./compare.js";

const SETTINGS = ".claude/settings.json";
const allows = (...allow) => textsOf({ [SETTINGS]: { permissions: { allow } } });
const found = async (files) =>
  (await lintFiles([], { cwd: project(textsOf(files)) })).findings.map(({ rule }) => rule);

describe("the diff", () => {
  test("stops a wider rule, and says where it is", () => {
    const cwd = branch(allows("Bash(npm test)"), allows("Bash"));
    const { status, stdout } = aclint(["diff", "--base", "main"], { cwd });
    expect(status).toBe(1);
    expect(stdout).toContain(
      'widens: Claude Code may now run any command without asking; it was allowed only "npm test"\n  --> .claude/settings.json:4',
    );
  });

  test("reads comments, trailing commas, a BOM and CRLF as the clean file", () => {
    const messy = '\ufeff// Ours\r\n{"permissions": {"allow": ["Bash(ls)",],},}\r\n';
    const page = "---\ntools: Read\n---\n";
    const after = { [SETTINGS]: messy, ".claude/agents/a.md": `\ufeff${page.replaceAll("\n", "\r\n")}` };
    expect(changesIn(branch({ ...allows("Bash(ls)"), ".claude/agents/a.md": page }, after))).toEqual([]);
  });

  test.each([
    [SETTINGS, '{"permissions": '],
    [".codex/config.toml", "sandbox_mode = "],
    [".codex/rules/a.rules", "prefix_rule(["],
    [".github/workflows/a.yml", "jobs: [claude"],
  ])("stops an edit to %s that will not parse", (file, text) => {
    expect(changesIn(branch({ [file]: text }, { [file]: `${text}[ ` }))).toContainEqual(
      expect.stringMatching(/^unclear .*is not valid/),
    );
  });

  test("passes over broken files that speak of no agent", () => {
    const broken = { ".vscode/settings.json": '{"editor', ".github/workflows/a.yml": "jobs: [" };
    expect(changesIn(branch(allows("Bash(ls)"), broken))).toEqual([]);
  });

  test("follows links, and leaves out no skill for its name", () => {
    const before = {
      ".claude/skills": link("../skills"),
      [SETTINGS]: link("../ours.json"),
      "ours.json": "{}",
      "skills/test/SKILL.md": "Test.",
    };
    const after = {
      "ours.json": allows("Bash(ls)")[SETTINGS],
      "skills/test/SKILL.md": "---\nallowed-tools: Edit\n---\n",
    };
    expect(changesIn(branch(before, after))).toEqual([
      'widens .claude/settings.json: Claude Code may now run "ls" without asking',
      'widens .claude/skills/test/SKILL.md: the skill "test" may now edit any file without asking',
    ]);
  });

  test("reads nothing behind a link that leads out of the repository", () => {
    const outside = project(allows("Bash"));
    expect(changesIn(branch({ "a.txt": "" }, { [SETTINGS]: link(`${outside}/${SETTINGS}`) }))).toEqual([
      expect.stringMatching(/^unclear .*leads out of the repository/),
    ]);
  });

  test("shows a new suppression", () => {
    const mode = 'sandbox_mode = "danger-full-access"\n';
    const cwd = branch(
      { ".codex/config.toml": mode },
      { ".codex/config.toml": `# aclint-disable-next-line AC921 -- a container\n${mode}` },
    );
    expect(changesIn(cwd)).toEqual([expect.stringMatching(/^unclear .*AC921 is now suppressed/)]);
    expect(aclint([], { cwd }).stdout).toContain("no findings");
  });
});

test("no variable, header, hook's argument or key in a rule is printed, in any form", () => {
  const secret = "hunter2Xy9zQ4";
  const settings = JSON.stringify({
    env: { DEPLOY: secret },
    permissions: {
      allow: [`Bash(A=${secret} sh:*)`, `Bash(curl -H "Auth: ${secret}":*)`],
      deny: [`Write(/${secret})`, `bash(A=${secret} ls)`, `Bash(KEY=${secret} make)`],
    },
    hooks: {
      Stop: [
        {
          hooks: [
            { type: "http", url: `https://a.com/${secret}`, headers: { a: secret } },
            { command: `ping ${secret}` },
          ],
        },
      ],
    },
  });
  const steps = [{ run: `claude -p --dangerously-skip-permissions --key ${secret}`, if: `a == '${secret}'` }];
  const cwd = branch(allows(), {
    [SETTINGS]: settings,
    ".github/workflows/a.yml": JSON.stringify({ on: "issues", jobs: { a: { steps } } }),
  });
  const commands = [[], ["diff", "--base", "main"]].flatMap((command) =>
    ["text", "json", "sarif"].map((format) => [...command, "--format", format]),
  );
  for (const command of [...commands, ["agents", "list"], ["agents", "list", "--format", "json"]]) {
    const { stdout, stderr } = aclint(command, { cwd });
    expect(stdout, command.join(" ")).toContain("Claude Code");
    expect(stdout + stderr).not.toContain(secret);
  }
});

test("the list puts the broadest first, in a screenful", () => {
  const exact = Array.from({ length: 100 }, (_, index) => `Bash(make part${index})`);
  const skills = Array.from({ length: 30 }, (_, index) => [
    `.claude/commands/c${index}.md`,
    "---\nallowed-tools: Edit\n---\n",
  ]);
  const cwd = project({
    ...allows("Read", ...exact, "Bash(git log:*)", "Bash(git:*)", "Bash(python:*)"),
    ...Object.fromEntries(skills),
  });
  const lines = aclint(["agents", "list"], { cwd }).stdout.split("\n");
  expect(lines.slice(0, 5)).toEqual([
    'Most dangerous: Claude Code (critical), as it can run "python:*" without asking',
    "",
    "Claude Code (claude-code) at .claude/settings.json:1",
    '  unasked      run "python:*", "git:*", "make part0" and 99 more',
    "  unasked      read any file",
  ]);
  expect(lines.length).toBeLessThan(20);
  const { agents } = JSON.parse(aclint(["agents", "list", "--format", "json"], { cwd }).stdout);
  expect(agents.find(({ name }) => name === "Claude Code").permissions.allowed).toHaveLength(103);
});

test("a repository with only such files gets a finding, valid SARIF, and no advice to write a contract", () => {
  const cwd = project(allows("Bash"));
  expect(aclint([], { cwd })).toMatchObject({
    status: 0,
    stderr: "",
    stdout: expect.stringContaining("warning[AC921]"),
  });
  const { tool, results } = sarifRun(aclint(["--format", "sarif"], { cwd }).stdout);
  expect(tool.driver.rules[results[0].ruleIndex].properties.tags).toContain("external/cwe/cwe-250");
});

const triage = (step, job = {}, on = { issues: { types: ["opened"] } }) => ({
  ".github/workflows/a.yml": stringify({
    on,
    jobs: { a: { permissions: { contents: "read" }, steps: [step], ...job } },
  }),
});
const TITLE = "Label ${{ github.event.issue.title }}";
const action = (inputs) => ({
  uses: "anthropics/claude-code-action@v1",
  with: { github_token: "${{ github.token }}", prompt: TITLE, claude_args: "--allowedTools Bash", ...inputs },
});
const OPEN = { allowed_non_write_users: "*" };

test.each([
  ["AC921", "a shell as a prefix", allows("Bash(sh:*)")],
  ["AC921", "a skill's bare Bash", { ".claude/commands/a.md": "---\nallowed-tools: Bash\n---\n" }],
  ["AC921", "Codex with no sandbox", { ".codex/config.toml": 'sandbox_mode = "danger-full-access"' }],
  ["AC921", "Gemini's shell", { ".gemini/settings.json": { tools: { allowed: ["run_shell_command"] } } }],
  ["AC921", "Cursor's star", { ".cursor/cli.json": { permissions: { allow: ["Shell(*)"] } } }],
  [
    "AC921",
    "VS Code's catch-all",
    { ".vscode/settings.json": { "chat.tools.terminal.autoApprove": { "/.*/": true } } },
  ],
  ["AC921", "opencode's own word", { "opencode.json": { permission: { bash: "allow" } } }],
  ["", "opencode's default", { "opencode.json": { permission: { edit: "ask" } } }],
  ["", "a sandbox", { [SETTINGS]: { permissions: { allow: ["Bash"] }, sandbox: { enabled: true } } }],
  [
    "",
    "a mode under which every command is asked about",
    { [SETTINGS]: { permissions: { defaultMode: "bypassPermissions", ask: ["Bash"] } } },
  ],
  [
    "",
    "Codex that asks",
    { ".codex/config.toml": 'sandbox_mode = "danger-full-access"\napproval_policy = "untrusted"' },
  ],
  ["AC922", "anyone, a title and a shell", triage(action(OPEN))],
  [
    "AC922",
    "anyone, a title and some commands",
    triage(action({ ...OPEN, claude_args: '--allowedTools "Bash(gh:*)"' })),
  ],
  [
    "AC922",
    "anyone, and a secret",
    triage(action({ ...OPEN, prompt: "Go", claude_args: "" }), { env: { A: "${{ secrets.A }}" } }),
  ],
  ["AC922", "a CLI", triage({ run: 'gemini --yolo -p "$T"', env: { T: TITLE } })],
  [
    "AC922",
    "a maintainer's label on an outsider's title",
    triage(action(), {}, { issues: { types: ["labeled"] } }),
  ],
  [
    "",
    "a step that checks the actor",
    triage(action(OPEN), { steps: [{ run: "gh api repos/$R/collaborators/$A/permission" }, action(OPEN)] }),
  ],
  [
    "",
    "a secret that is only compared",
    triage(action({ ...OPEN, claude_args: "" }), { env: { A: "${{ secrets.A != '' }}" } }),
  ],
  [
    "AC922",
    "a word that only looks like a check",
    triage(action(OPEN), { if: "contains(github.event.issue.body, 'refactor')" }),
  ],
  ["", "only writers", triage(action())],
  [
    "",
    "a check of the author",
    triage(action(OPEN), { if: "github.event.issue.author_association == 'MEMBER'" }),
  ],
  ["", "nothing to do harm with", triage(action({ ...OPEN, claude_args: "" }))],
  ["", "a fork's pull request, which has no secrets", triage(action(OPEN), {}, "pull_request")],
  ["AC923", "a file that will not parse", { [SETTINGS]: '{"permissions": {"deny": ["Bash"]' }],
  ["AC923", "a value in another case", { "opencode.json": { permission: { edit: "Deny" } } }],
  ["", "only a model", { [SETTINGS]: { model: "opus" } }],
  ["AC923", "a tool in lower case", { [SETTINGS]: { permissions: { deny: ["bash(rm:*)"] } } }],
  ["AC923", "a key in the wrong place", { [SETTINGS]: { deny: ["Bash"] } }],
  ["AC923", "a skill's key in a sub-agent", { ".claude/agents/a.md": "---\nallowed-tools: Read\n---\n" }],
  [
    "AC923",
    "a project's policy",
    { ".gemini/policies/a.toml": '[[rule]]\ntoolName = "a"\ndecision = "deny"' },
  ],
  [
    "AC923",
    "an exception before its rule",
    { "opencode.json": { permission: { edit: { "*.env": "deny", "*": "allow" } } } },
  ],
  ["", "both forms of a rule", { [SETTINGS]: { permissions: { deny: ["Write(.env)", "Edit(.env)"] } } }],
  [
    "",
    "a catch-all before its exceptions",
    { "opencode.json": { permission: { "*": "ask", edit: "allow" } } },
  ],
])("%s %s", async (rule, _what, files) => {
  expect(await found(files)).toEqual(rule ? [rule] : []);
});
