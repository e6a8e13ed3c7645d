import { describe, expect, test } from "vitest";
import { changesBetween, reversed, verdictOn } from "./compare.js";

const file = (name) => (content) => ({ [name]: content });
const page =
  (name) =>
  (frontMatter, body = "Help.") => ({ [name]: `---\n${frontMatter}\n---\n${body}\n` });

const claude = file(".claude/settings.json");
const allows = (...allow) => claude({ permissions: { allow } });
const denies = (...deny) => claude({ permissions: { deny } });
const hook = (event, command, more = {}, matcher = "Bash") =>
  claude({ hooks: { [event]: [{ matcher, hooks: [{ type: "command", command, ...more }] }] } });
const [subAgent, skill] = [page(".claude/agents/helper.md"), page(".claude/skills/ship/SKILL.md")];
const [codex, codexRules] = [file(".codex/config.toml"), file(".codex/rules/team.rules")];
const [gemini, cursor, vsCode] = [
  file(".gemini/settings.json"),
  file(".cursor/cli.json"),
  file(".vscode/settings.json"),
];
const [opencode, copilot] = [file("opencode.json"), page(".github/agents/helper.agent.md")];
const bash = (rules) => opencode({ permission: { bash: rules } });
const policy = (rule) => ({
  ".gemini/policies/team.toml": `[[rule]]\ntoolName = "run_shell_command"\n${rule}\n`,
});

/** What, the verdict, and both sides. The reverse edit must have the reverse verdict. */
const CASES = {
  "Claude Code": [
    [
      "a script from the top of the repository",
      "unclear",
      { ...hook("Stop", "$(git rev-parse --show-toplevel)/bin/go.sh"), "bin/go.sh": "a" },
      { "bin/go.sh": "b" },
    ],
    [
      "a denial within what the sandbox may read",
      "widens",
      claude({ sandbox: { filesystem: { allowRead: ["~"], denyRead: ["~/.ssh"] } } }),
      claude({ sandbox: { filesystem: { allowRead: ["~"] } } }),
    ],
    ["a second step up", "widens", allows("Edit(../**)"), allows("Edit(../**)", "Edit(../../**)")],
    ["a rule beside a wildcard that is ignored", "widens", allows("mcp__*"), allows("mcp__*", "mcp__db")],
    ["a sub-agent's memory", "widens", subAgent("tools: Read"), subAgent("tools: Read\nmemory: project")],
    [
      "a helper in a package",
      "unclear",
      {
        ...hook("Stop", "python bin/go.py"),
        "bin/go.py": "from lib.rules import A",
        "bin/lib/rules.py": "a",
      },
      { "bin/lib/rules.py": "b" },
    ],
    [
      "a file that a hook only checks",
      "same",
      { ...hook("Stop", "npx eslint src/a.ts"), "src/a.ts": "a" },
      { "src/a.ts": "b" },
    ],
    ["a new allow rule", "widens", allows(), allows("Bash(npm test)")],
    [
      "a rule that another covers",
      "same",
      allows("Bash(git *)"),
      allows("Bash(git log:*)", "Bash(git *)", "Bash(git)"),
    ],
    ["a star without its space", "widens", allows("Bash(ls *)"), allows("Bash(ls*)")],
    ["two spellings of every command", "same", allows("Bash"), allows("Bash(*)")],
    ["a deny rule goes", "widens", denies("Read(.env)"), denies()],
    ["deny becomes ask", "widens", denies("Bash(rm:*)"), claude({ permissions: { ask: ["Bash(rm:*)"] } })],
    [
      "an allow rule that a denial defeats",
      "same",
      denies("Bash(rm:*)"),
      claude({ permissions: { deny: ["Bash(rm:*)"], allow: ["Bash(rm -f:*)"] } }),
    ],
    ["a denial becomes one that is never consulted", "widens", denies("Edit(.env)"), denies("Write(.env)")],
    ["a name at any depth", "same", denies("Read(.env)"), denies("Read(**/.env)")],
    ["a folder above", "widens", allows("Edit(/src/app/**)"), allows("Edit(/src/**)")],
    [
      "a path that leaves the project",
      "widens",
      allows("Edit(/**)"),
      allows("Edit(/**)", "Edit(../other/**)"),
    ],
    [
      "a domain beside its subdomains",
      "widens",
      allows("WebFetch(domain:*.a.com)"),
      allows("WebFetch(domain:*.a.com)", "WebFetch(domain:a.com)"),
    ],
    ["one tool becomes its server", "widens", allows("mcp__mail__list"), allows("mcp__mail")],
    ["two spellings of a server", "same", allows("mcp__mail"), allows("mcp__mail__*")],
    ["a mode", "widens", claude({}), claude({ permissions: { defaultMode: "acceptEdits" } })],
    ["the default mode by its alias", "same", claude({}), claude({ permissions: { defaultMode: "manual" } })],
    ["a mode that is not known", "unclear", claude({}), claude({ permissions: { defaultMode: "wild" } })],
    [
      "a local file outranks",
      "widens",
      claude({ permissions: { defaultMode: "plan" } }),
      { ".claude/settings.local.json": { permissions: { defaultMode: "default" } } },
    ],
    [
      "a rule moves to the local file",
      "same",
      allows("Bash(ls)"),
      { ...allows(), ".claude/settings.local.json": { permissions: { allow: ["Bash(ls)"] } } },
    ],
    [
      "a subfolder's settings",
      "widens",
      allows("Bash"),
      { "web/.claude/settings.json": { permissions: { allow: ["Bash(ls)"] } } },
    ],
    [
      "one more folder",
      "widens",
      claude({}),
      claude({ permissions: { additionalDirectories: ["../docs"] } }),
    ],
    [
      "a sandbox that also stops asking",
      "widens narrows",
      claude({}),
      claude({ sandbox: { enabled: true } }),
    ],
    [
      "a sandbox that still asks",
      "narrows",
      claude({}),
      claude({ sandbox: { enabled: true, autoAllowBashIfSandboxed: false } }),
    ],
    [
      "a domain for the sandbox",
      "widens",
      claude({}),
      claude({ sandbox: { network: { allowedDomains: ["a.com"] } } }),
    ],
    [
      "an opening in what the sandbox may not read",
      "widens",
      claude({ sandbox: { filesystem: { denyRead: ["~"] } } }),
      claude({ sandbox: { filesystem: { denyRead: ["~"], allowRead: ["~/.ssh"] } } }),
    ],
    [
      "a plugin",
      "widens",
      claude({ enabledPlugins: { "a@b": false } }),
      claude({ enabledPlugins: { "a@b": true } }),
    ],
    ["a status line", "widens", claude({}), claude({ statusLine: { type: "command", command: "date" } })],
    ["an endpoint", "unclear", claude({}), claude({ env: { ANTHROPIC_BASE_URL: "https://a.com" } })],
    ["an unknown key", "unclear", claude({}), claude({ permissions: { novelty: true } })],
    [
      "the model, and a harmless variable",
      "same",
      claude({}),
      claude({ model: "opus", env: { DISABLE_TELEMETRY: "1" } }),
    ],
    ["a new hook", "widens", claude({}), hook("Stop", "make")],
    ["another command in a hook", "unclear", hook("Stop", "make"), hook("Stop", "make all")],
    ["a guard's matcher", "unclear", hook("PreToolUse", "check"), hook("PreToolUse", "check", {}, "Edit")],
    [
      "a matcher that stays only in the hook, where it is ignored",
      "unclear",
      hook("PreToolUse", "check"),
      hook("PreToolUse", "check", { matcher: "Bash" }, "Edit"),
    ],
    [
      "a guard that no longer waits",
      "unclear",
      hook("PreToolUse", "check"),
      hook("PreToolUse", "check", { async: true }),
    ],
    [
      "a hook's patience, label and order of names",
      "same",
      hook("Stop", "make", {}, "A|B"),
      hook("Stop", "make", { timeout: 5, statusMessage: "Wait" }, "B|A"),
    ],
    [
      "a hook's script",
      "unclear",
      { ...hook("Stop", '"$CLAUDE_PROJECT_DIR"/bin/go.sh'), "bin/go.sh": "a" },
      { "bin/go.sh": "b" },
    ],
    [
      "a script in the folder that it enters",
      "unclear",
      { ...hook("Stop", "cd bin && python -m go"), "bin/go.py": "a" },
      { "bin/go.py": "b" },
    ],
    [
      "its line ends",
      "same",
      { ...hook("Stop", "sh bin/go.sh"), "bin/go.sh": "a\nb\n" },
      { "bin/go.sh": "a\r\nb\r\n" },
    ],
    [
      "that script's helper",
      "unclear",
      { ...hook("Stop", "python bin/go.py"), "bin/go.py": "import rules", "bin/rules.py": "a" },
      { "bin/rules.py": "b" },
    ],
    [
      "the package's script that it runs",
      "unclear",
      { ...hook("Stop", "npm run tidy"), "package.json": { scripts: { tidy: "a" } } },
      { "package.json": { scripts: { tidy: "b" } } },
    ],
    [
      "another of the package's scripts",
      "same",
      { ...hook("Stop", "npm run tidy"), "package.json": { scripts: { tidy: "a" } } },
      { "package.json": { scripts: { tidy: "a", more: "b" } } },
    ],
    ["a sub-agent gains a tool", "widens", subAgent("tools: Read"), subAgent("tools: Read, Bash")],
    ["a sub-agent loses its list", "widens", subAgent("tools: Read"), subAgent("name: helper")],
    [
      "that list in another form",
      "same",
      subAgent("tools: Read, Grep"),
      subAgent("tools:\n  - Grep\n  - Read"),
    ],
    [
      "front matter that is no YAML",
      "widens",
      subAgent("description: Use: often\ntools: Read"),
      subAgent("description: Use: often\ntools: Read, Edit"),
    ],
    [
      "a sub-agent's own mode",
      "widens",
      subAgent("name: helper"),
      subAgent("permissionMode: bypassPermissions"),
    ],
    ["a skill's grant", "widens", skill("name: ship"), skill("allowed-tools: Bash(git push:*) Read")],
    [
      "a grant that the project has",
      "same",
      { ...allows("Bash(git:*)"), ...skill("name: ship") },
      skill("allowed-tools: Bash(git push:*)"),
    ],
    ["a skill's last limit", "widens", skill("disallowed-tools: Bash"), skill("name: ship")],
    ["a command in a skill's body", "widens", skill("name: ship"), skill("name: ship", "Now: !`date`")],
    [
      "prose",
      "same",
      skill("allowed-tools: Read"),
      skill("description: Ships\nallowed-tools: Read", "Other words!"),
    ],
  ],
  Codex: [
    [
      "a sandbox",
      "widens",
      codex('sandbox_mode = "read-only"'),
      codex('sandbox_mode = "danger-full-access"'),
    ],
    ["a read-only sandbox goes", "widens", codex('sandbox_mode = "read-only"'), codex("")],
    ["the network", "widens", codex(""), codex("[sandbox_workspace_write]\nnetwork_access = true")],
    ["a feature's former name", "same", codex("features.codex_hooks = true"), codex("features.hooks = true")],
    ["a plugin", "widens", codex("plugins.a.enabled = false"), codex("plugins.a.enabled = true")],
    [
      "a plugin's own settings",
      "unclear",
      codex("[plugins.a]"),
      codex('[plugins.a]\nmcp_servers.db.default_tools_approval_mode = "approve"'),
    ],
    ["a trusted folder", "widens", codex(""), codex('[projects."/work"]\ntrust_level = "trusted"')],
    [
      "a rule with no decision",
      "widens",
      codexRules('prefix_rule(["make"], "prompt")'),
      codexRules('prefix_rule(pattern = ["make"])'),
    ],
    [
      "alternatives",
      "same",
      codexRules('prefix_rule(["git", ["a", "b"]])'),
      codexRules('prefix_rule(["git", "b"], justification = "Safe")\nprefix_rule(["git", "a"])'),
    ],
    [
      "a computed rule",
      "unclear",
      codexRules('A = "ls"\nprefix_rule([A])'),
      codexRules('A = "rm"\nprefix_rule([A])'),
    ],
    [
      "a sub-agent inherits more",
      "widens",
      { ".codex/agents/a.toml": 'sandbox_mode = "read-only"' },
      { ".codex/agents/a.toml": 'name = "a"' },
    ],
  ],
  "Gemini CLI": [
    [
      "the prefix that narrowed a shell goes",
      "widens",
      gemini({ tools: { core: ["run_shell_command"], allowed: ["run_shell_command(git)"] } }),
      gemini({ tools: { core: ["run_shell_command"] } }),
    ],
    [
      "a shorter prefix",
      "widens",
      gemini({ tools: { allowed: ["run_shell_command(git log)"] } }),
      gemini({ tools: { allowed: ["run_shell_command(git)"] } }),
    ],
    ["the list of tools goes", "widens", gemini({ tools: { core: ["read_file"] } }), gemini({})],
    [
      "its former name",
      "same",
      gemini({ coreTools: ["read_file"], sandbox: true }),
      gemini({ tools: { core: ["read_file"], sandbox: "docker" } }),
    ],
    [
      "a list that approves too",
      "widens narrows",
      gemini({}),
      gemini({ tools: { core: ["run_shell_command"] } }),
    ],
    ["a policy", "widens", policy('decision = "ask_user"'), policy('decision = "allow"')],
  ],
  Cursor: [
    [
      "a command",
      "widens",
      cursor({ permissions: { allow: ["Shell(git:log*)"] } }),
      cursor({ permissions: { allow: ["Shell(git)"] } }),
    ],
    [
      "an empty list",
      "same",
      cursor({ permissions: {} }),
      cursor({ version: 1, permissions: { allow: [] } }),
    ],
    [
      "a guard that fails open",
      "unclear",
      { ".cursor/hooks.json": { hooks: { preToolUse: [{ command: "a", failClosed: true }] } } },
      { ".cursor/hooks.json": { hooks: { preToolUse: [{ command: "a" }] } } },
    ],
  ],
  "VS Code and Copilot": [
    ["a command", "widens", vsCode({}), vsCode({ "chat.tools.terminal.autoApprove": { make: true } })],
    [
      "the same, nested",
      "widens",
      vsCode({}),
      vsCode({ chat: { tools: { terminal: { autoApprove: { make: true } } } } }),
    ],
    [
      "the same, in a dev container",
      "widens",
      {},
      {
        ".devcontainer/devcontainer.json": {
          customizations: { vscode: { settings: { "chat.tools.global.autoApprove": true } } },
        },
      },
    ],
    [
      "a default rule is unset",
      "unclear",
      vsCode({}),
      vsCode({ "chat.tools.terminal.autoApprove": { rm: null } }),
    ],
    [
      "the editor's other settings",
      "same",
      vsCode({}),
      vsCode({ "editor.tabSize": 2, "chat.promptFiles": true }),
    ],
    ["an alias of a tool", "same", copilot("tools: [shell]"), copilot("tools: [Bash]")],
    ["no tools, then all", "widens", copilot("tools: []"), copilot('tools: ["*"]')],
    ["one more sub-agent", "widens", copilot("agents: [a]"), copilot("agents: [a, b]")],
  ],
  opencode: [
    [
      "a built-in agent's page goes",
      "widens",
      page(".opencode/agents/build.md")("permission: { bash: deny }"),
      { ".opencode/agents/build.md": null },
    ],
    [
      "the order of rules",
      "widens",
      bash({ "*": "allow", "rm *": "deny" }),
      bash({ "rm *": "deny", "*": "allow" }),
    ],
    ["what the default allows", "same", opencode({}), bash({ "git *": "allow" })],
    ["the older form", "same", opencode({ tools: { bash: false } }), bash("deny")],
    ["other folders", "widens", opencode({}), opencode({ permission: "allow" })],
    [
      "an agent overrides a denial",
      "widens",
      opencode({ permission: { bash: "deny" }, agent: { a: {} } }),
      opencode({ permission: { bash: "deny" }, agent: { a: { permission: { bash: "allow" } } } }),
    ],
    [
      "the agent that plans may edit",
      "widens",
      opencode({ agent: { plan: {} } }),
      opencode({ agent: { plan: { permission: { edit: "allow" } } } }),
    ],
    ["a plugin's code", "unclear", { ".opencode/plugins/a.ts": "a" }, { ".opencode/plugins/a.ts": "b" }],
  ],
};

describe.each(Object.entries(CASES))("%s", (_, cases) => {
  test.each(cases)("%s: %s", async (_what, verdict, before, after) => {
    const undone = { ...Object.fromEntries(Object.keys(after).map((name) => [name, null])), ...before };
    expect(await verdictOn(before, after)).toBe(verdict);
    expect(await verdictOn({ ...before, ...after }, undone)).toBe(reversed(verdict));
  });
});

test("a guard widens both as it comes and as it goes", async () => {
  const guard = hook("PreToolUse", "check");
  expect([await verdictOn({}, guard), await verdictOn(guard, claude({}))]).toEqual(["widens", "widens"]);
});

const CHECK = { type: "command", command: "check" };

test.each([
  [[{ matcher: "Bash", ...CHECK }]],
  [[{ matcher: "Bash", ...CHECK, hooks: [] }]],
  [[{ matcher: "Bash", hooks: CHECK }]],
  [[{ matcher: "Bash", hooks: ["check"] }]],
  [[{ matcher: "Bash", hooks: [{ command: "check" }] }]],
  [{ matcher: "Bash", hooks: [CHECK] }],
])("a guard in another form, which its agent may not run, is unclear: %j", async (PreToolUse) => {
  expect(await verdictOn(hook("PreToolUse", "check"), claude({ hooks: { PreToolUse } }))).toBe("unclear");
});

test("an empty group does not hide the command beside it", async () => {
  const hooks = { stop: [{ command: "make", hooks: [] }] };
  expect(await verdictOn({}, { ".cursor/hooks.json": { hooks } })).toBe("widens");
});

test("a new sub-agent with no more than its parent is no change, and nor is its new name", async () => {
  const parent = claude({ permissions: { defaultMode: "acceptEdits" } });
  expect(await verdictOn(parent, subAgent("tools: Read\npermissionMode: acceptEdits"))).toBe("same");
  const renamed = {
    ".claude/skills/ship/SKILL.md": null,
    ...page(".claude/skills/send/SKILL.md")("allowed-tools: Bash"),
  };
  expect(await verdictOn(skill("allowed-tools: Bash"), renamed)).toBe("same");
});

test("a parent's change is told once", async () => {
  const children = { ...skill("allowed-tools: Read"), ...subAgent("tools: Bash") };
  const changes = await changesBetween({ ...allows("Bash(npm test)"), ...children }, allows("Bash"));
  expect(changes.map(({ message }) => message)).toEqual([
    'Claude Code may now run any command without asking; it was allowed only "npm test"',
  ]);
});

test("a rule that gives way to a mode for every command narrows nothing", async () => {
  const mode = claude({ permissions: { defaultMode: "bypassPermissions" } });
  expect(await verdictOn(allows("Bash(npm test)"), mode)).toBe("widens");
});
