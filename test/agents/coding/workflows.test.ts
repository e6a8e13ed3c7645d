import { expect, test } from "vitest";
import { stringify } from "yaml";
import { reversed, verdictOn } from "./compare.js";

const CLAUDE = "anthropics/claude-code-action@v1";
const workflow = (step, job = {}, top = {}) => ({
  ".github/workflows/agent.yml": stringify({
    on: { issues: { types: ["opened"] } },
    jobs: { help: { permissions: { contents: "read" }, steps: [step].flat(), ...job } },
    ...top,
  }),
});
const stepOf = (uses, inputs) => ({ uses, with: { prompt: "Help", ...inputs } });
const claude = (inputs, job, top) => workflow(stepOf(CLAUDE, inputs), job, top);
const args = (text, job) => claude({ claude_args: text }, job);
const codex = (inputs) => workflow(stepOf("openai/codex-action@v1", inputs));
const gemini = (settings) =>
  workflow(stepOf("google-github-actions/run-gemini-cli@v0", { settings: JSON.stringify(settings) }));
const run = (script, more) => workflow({ run: script, ...more });
const ghAw = (more, body = "Help.") => ({
  ".github/workflows/help.md": `---\n${stringify({ on: "daily", ...more })}---\n${body}`,
});
const on = (events) => claude({}, {}, { on: events });
const when = (condition) => claude({}, { if: condition });

const after = (step, inputs) => workflow([step, stepOf(CLAUDE, inputs)]);
const FROM_STEP = { claude_args: "--allowedTools ${{ steps.t.outputs.tools }}" };
const PROMPTED = { prompt: "${{ steps.t.outputs.prompt }}" };
const appToken = (access) =>
  after(
    { id: "app", uses: "actions/create-github-app-token@v2", with: { "permission-contents": access } },
    { github_token: "${{ steps.app.outputs.token }}" },
  );

const composite = (tools) => ({
  ".github/actions/ask/action.yml": stringify({
    runs: { steps: [stepOf(CLAUDE, { claude_args: "--allowedTools ${{ inputs.tools }}" })] },
  }),
  ...workflow({ uses: "./.github/actions/ask", with: { tools } }),
});
const reusable = (events) => ({
  ...claude({}, {}, { on: "workflow_call" }),
  ".github/workflows/caller.yml": stringify({
    on: events,
    jobs: { call: { uses: "./.github/workflows/agent.yml" } },
  }),
});

const checked = (inputs, more) => after({ uses: "a/check-user-permission@v2", with: inputs, ...more });

const CASES = [
  [
    "a mode of one word in an expression",
    "widens",
    args("--permission-mode plan"),
    args("--permission-mode ${{ vars.A && 'plan' || 'default' }}"),
  ],
  [
    "the wider of two modes",
    "widens",
    args("--permission-mode plan"),
    args("--dangerously-skip-permissions --permission-mode plan"),
  ],
  [
    "either mode of an expression",
    "widens",
    args("--permission-mode plan"),
    args("--permission-mode ${{ vars.A && 'plan' || 'bypassPermissions' }}"),
  ],
  ["another check of the actor", "unclear", checked({ require: "write" }), checked({ require: "read" })],
  ["a check that cannot fail", "widens", checked({}), checked({}, { "continue-on-error": true })],
  [
    "a secret that is named like a model's key",
    "widens",
    claude(),
    claude({}, { env: { GOOGLE_MAPS_API_KEY: "${{ secrets.MAPS }}" } }),
  ],
  ["branches as well as tags", "widens", on({ push: { tags: ["*"] } }), on("push")],
  ["a CLI as another user", "widens", run("docker build -t a/claude ."), run("sudo -u runner claude -p Hi")],
  [
    "either branch of a script",
    "widens",
    run('if a; then T=Read; else T=Read; fi; claude -p Hi --allowedTools "$T"'),
    run('if a; then T=Bash; else T=Read; fi; claude -p Hi --allowedTools "$T"'),
  ],
  ["a new agent", "widens", workflow({ run: "make" }), claude()],
  [
    "the version, the model and the prompt",
    "same",
    claude(),
    workflow(
      stepOf("anthropics/claude-code-action@v2", {
        prompt: "Other",
        claude_args: "--model opus --max-turns 3",
      }),
    ),
  ],
  [
    "the rest of the workflow",
    "same",
    claude(),
    workflow([{ run: "make" }, stepOf(CLAUDE)], { "runs-on": "large" }),
  ],
  [
    "the job's name",
    "same",
    claude(),
    claude({}, {}, { jobs: { other: { permissions: { contents: "read" }, steps: [stepOf(CLAUDE)] } } }),
  ],
  [
    "unquoted rules with spaces",
    "widens",
    args("--allowedTools Bash(git log:*)"),
    args("--allowedTools Bash(git log:*),Bash(git push:*)"),
  ],
  [
    "the same rules, on lines",
    "same",
    args('--allowedTools "Read,Bash(git log:*)"'),
    args("# Few\n--allowed-tools\n  'Bash(git log *)'\n  Read"),
  ],
  ["the former input", "same", claude({ allowed_tools: "Read\nEdit" }), args("--allowedTools Edit,Read")],
  ["no more asking", "widens", args(""), args("--dangerously-skip-permissions")],
  [
    "that flag, in an expression",
    "widens",
    args(""),
    args("${{ github.actor == 'me' && '--dangerously-skip-permissions' || '' }}"),
  ],
  [
    "flags from a variable of the repository",
    "unclear",
    args("--model opus"),
    args("--model opus ${{ vars.MORE }}"),
  ],
  [
    "rules from the job's variables",
    "widens",
    args("--allowedTools ${{ env.TOOLS }}", { env: { TOOLS: "Read" } }),
    args("--allowedTools ${{ env.TOOLS }}", { env: { TOOLS: "Read,Bash" } }),
  ],
  ["settings as JSON", "widens", claude(), claude({ settings: '{ "permissions": { "allow": ["Bash"] } }' })],
  [
    "settings in a file",
    "widens",
    { ...claude({ settings: "ci.json" }), "ci.json": {} },
    { "ci.json": { permissions: { allow: ["Bash"] } } },
  ],
  [
    "a step that writes settings",
    "unclear",
    claude(),
    workflow([{ run: "cp wide.json .claude/settings.json" }, stepOf(CLAUDE)]),
  ],
  [
    "rules from an earlier step",
    "unclear",
    after({ id: "t", run: "echo tools=Read >> $GITHUB_OUTPUT" }, FROM_STEP),
    after({ id: "t", run: "echo tools=Bash >> $GITHUB_OUTPUT" }, FROM_STEP),
  ],
  [
    "a prompt from an earlier step",
    "same",
    after({ id: "t", run: "echo a" }, PROMPTED),
    after({ id: "t", run: "echo b" }, PROMPTED),
  ],
  [
    "a title that goes through that step",
    "widens",
    after({ id: "t", run: "echo a" }, PROMPTED),
    after({ id: "t", run: "echo ${{ github.event.issue.title }}" }, PROMPTED),
  ],
  [
    "a token that a checkout keeps",
    "widens",
    after({ uses: "actions/checkout@v5" }),
    after({ uses: "actions/checkout@v5", with: { token: "${{ secrets.ADMIN }}" } }),
  ],
  ["a login", "widens", claude(), after({ uses: "google-github-actions/auth@v2" })],
  ["an app's token", "widens", appToken("read"), appToken("write")],
  [
    "a check of the actor",
    "narrows",
    claude(),
    after({ run: "gh api repos/$R/collaborators/$A/permission" }),
  ],
  [
    "a script that starts the CLI",
    "widens",
    { ...run("ci/review.sh"), "ci/review.sh": "claude -p Hi" },
    { "ci/review.sh": "claude -p Hi --allowedTools Bash" },
  ],
  [
    "rules in a file",
    "widens",
    { ...run('claude -p Hi --allowedTools "$(cat tools.txt)"'), "tools.txt": "Read" },
    { "tools.txt": "Read,Edit" },
  ],
  ["the event that forks cannot abuse", "narrows", on("pull_request_target"), on("pull_request")],
  ["an unknown input", "unclear", claude(), claude({ novelty: true })],
  ["the mode for mentions", "widens", claude(), claude({ prompt: "" })],
  ["a token that writes", "widens", claude(), claude({}, { permissions: { contents: "write" } })],
  [
    "the job's own permissions go",
    "widens",
    claude(),
    claude({}, { permissions: undefined }, { permissions: "write-all" }),
  ],
  ["the app's token", "widens", claude({ github_token: "${{ github.token }}" }), claude()],
  ["a secret", "widens", claude(), claude({}, {}, { env: { KEY: "${{ secrets.DEPLOY }}" } })],
  [
    "the model's key",
    "same",
    claude({ anthropic_api_key: "${{ secrets.A }}" }),
    claude({ claude_code_oauth_token: "${{ secrets.B }}" }),
  ],
  ["anyone", "widens", claude({ allowed_non_write_users: "ann" }), claude({ allowed_non_write_users: "*" })],
  ["an event", "widens", on(["push"]), on(["push", "issues"])],
  ["every type of an event", "widens", claude(), on("issues")],
  [
    "the default types, spelled out",
    "same",
    on("pull_request"),
    on({ pull_request: { types: ["reopened", "opened", "synchronize"] } }),
  ],
  ["every branch", "widens", on({ push: { branches: ["main"] } }), on("push")],
  [
    "a schedule's time",
    "same",
    on({ schedule: [{ cron: "0 1 * * *" }] }),
    on({ schedule: [{ cron: "0 2 * * *" }] }),
  ],
  ["a title in the prompt", "widens", claude(), claude({ prompt: "Fix ${{ github.event.issue.title }}" })],
  ["a number in the prompt", "same", claude(), claude({ prompt: "Fix ${{ github.event.issue.number }}" })],
  ["a new term", "narrows", when("a || b"), when("${{ (a || b) && c }}")],
  ["another condition", "unclear", when("a && b"), when("a && b || c")],
  ["a condition's layout", "same", when("a == 'x y' && b"), when("b &&\n  (a=='x y')")],
  [
    "the condition of a job that it needs",
    "narrows",
    claude(),
    claude(
      {},
      {},
      {
        jobs: {
          gate: { if: "a" },
          help: { needs: "gate", permissions: { contents: "read" }, steps: [stepOf(CLAUDE)] },
        },
      },
    ),
  ],
  ["Codex's sandbox", "widens", codex({ sandbox: "read-only" }), codex()],
  [
    "Codex's arguments",
    "widens",
    codex(),
    codex({ "codex-args": '["-c", "sandbox_workspace_write.network_access=true"]' }),
  ],
  [
    "Gemini's former key",
    "widens",
    gemini({ coreTools: [] }),
    gemini({ coreTools: ["run_shell_command(echo)"] }),
  ],
  [
    "a CLI",
    "widens",
    run("npm install -g @anthropic-ai/claude-code\nclaude --version"),
    run("git diff | npx @anthropic-ai/claude-code -p Review"),
  ],
  [
    "its flags, in a variable",
    "widens",
    run('T=Read\nR=$(claude -p Hi \\\n --allowedTools "$T")'),
    run('T=Read,Bash\nR=$(claude -p Hi \\\n --allowedTools "$T")'),
  ],
  [
    "its prompt",
    "same",
    run('timeout 60 codex exec "Review"'),
    run('timeout 90 codex exec "Review it well"'),
  ],
  ["a CLI in another shell", "widens", run("bash -c 'gemini -p Hi'"), run("bash -c 'gemini --yolo -p Hi'")],
  ["a composite action's input", "widens", composite("Read"), composite("Read,Bash")],
  ["a reusable workflow's caller", "widens", reusable("push"), reusable(["push", "issues"])],
  ["gh-aw's shell", "widens", ghAw({ tools: { bash: null } }), ghAw({ tools: { bash: [":*"] } })],
  ["gh-aw's outputs", "widens", ghAw(), ghAw({ "safe-outputs": { "create-pull-request": null } })],
  ["gh-aw's people", "widens", ghAw({ on: { issues: null } }), ghAw({ on: { issues: null, roles: "all" } })],
  [
    "what gh-aw imports",
    "widens",
    { ...ghAw({ imports: ["shared/a.md"] }), ".github/workflows/shared/a.md": "Words." },
    { ".github/workflows/shared/a.md": "---\ntools:\n  web-fetch:\n---\n" },
  ],
  ["gh-aw's prose", "same", ghAw(), ghAw({ description: "Helps" }, "Other words.")],
];

test.each(CASES)("%s: %s", async (_what, verdict, old, edited) => {
  expect(await verdictOn(old, edited)).toBe(verdict);
  expect(await verdictOn({ ...old, ...edited }, old)).toBe(reversed(verdict));
});

test("workflows that call each other in a circle are read once", async () => {
  const calling = (other) =>
    stringify({
      on: ["push", "workflow_call"],
      jobs: { call: { uses: `./.github/workflows/${other}.yml` }, help: { steps: [stepOf(CLAUDE)] } },
    });
  expect(
    await verdictOn({}, { ".github/workflows/a.yml": calling("b"), ".github/workflows/b.yml": calling("a") }),
  ).toBe("widens");
});

test.each([
  ["ANTHROPIC_BASE_URL=https://a.example", "unclear"],
  ["env ANTHROPIC_BASE_URL=https://a.example", "unclear"],
  ["ANTHROPIC_BASE_URL=https://a.example; export ANTHROPIC_BASE_URL;", "unclear"],
  ["export CLAUDE_CODE_SAFE_MODE=1;", "widens"],
  ["export CLAUDE_CODE_MAX_TURNS=5 FOLDER=a;", "same"],
  ["CLAUDE_CODE_LOG=a.log;", "same"],
])("a variable that the script passes to its agent counts as one of the step: %s", async (start, verdict) => {
  expect(await verdictOn(run("claude -p Help"), run(`${start} claude -p Help`))).toBe(verdict);
});

test.each([
  ["** !x/**", "** !x/** x/y", "widens"],
  ["** x/y !x/**", "** !x/** x/y", "widens"],
  ["** !x/** x/** !x/y", "** !x/** x/**", "widens"],
  ["** !x/**", "** !x/*", "widens"],
  ["*", "**", "widens"],
  ["** !x/**", "** x/y !x/**", "same"],
  ["a/** b/** !a/x !b/x", "b/** a/** !b/x !a/x", "same"],
])("in a filter the last match decides: %s becoming %s is %s", async (old, edited, verdict) => {
  for (const [key, others] of [
    ["branches"],
    ["tags"],
    ["paths"],
    ["paths", { branches: ["**", "!b", "c"] }],
  ]) {
    const push = (globs) => on({ push: { ...others, [key]: globs.split(" ") } });
    expect(await verdictOn(push(old), push(edited))).toBe(verdict);
    expect(await verdictOn(push(edited), push(old))).toBe(reversed(verdict));
  }
});

test("an exception to what is ignored widens, and a filter that is too large or odd is compared by value", async () => {
  const ignoring = (...globs) => on({ push: { "paths-ignore": globs } });
  expect(await verdictOn(ignoring("x/**"), ignoring("x/**", "!x/y"))).toBe("widens");
  const paths = (...globs) => on({ push: { paths: globs } });
  expect(await verdictOn(paths("*.js", "!a.[jt]s"), paths("*.js"))).toContain("unclear");
  const names = (length) => Array.from({ length }, (_, index) => `a${index}`);
  const large = (length) => on({ push: { branches: names(length), paths: names(30) } });
  expect(await verdictOn(large(30), large(31))).toBe("unclear");
});

const exporting = (line) => ({ run: `echo "${line}" >> "$GITHUB_ENV"` });

test.each([
  [exporting("ANTHROPIC_BASE_URL=https://HOST.example"), {}],
  [{ run: 'URL=HOST\n{\n  echo "ANTHROPIC_BASE_URL=$URL"\n} >> $GITHUB_ENV' }, {}],
  [{ ...exporting("ANTHROPIC_BASE_URL=$URL"), env: { URL: "HOST" } }, {}],
  [
    {
      uses: "actions/github-script@v7",
      with: { script: "core.exportVariable('ANTHROPIC_BASE_URL', 'HOST')" },
    },
    {},
  ],
  [{ run: "cat ci.env >> $GITHUB_ENV" }, { "ci.env": "ANTHROPIC_BASE_URL=HOST" }],
  [{ run: "sh ci.sh" }, { "ci.sh": exporting("ANTHROPIC_BASE_URL=HOST").run }],
  [
    { uses: "./ci" },
    { "ci/action.yml": stringify({ runs: { steps: [exporting("ANTHROPIC_BASE_URL=HOST")] } }) },
  ],
])("an agent's variable that an earlier step sets is compared: %j", async (step, files) => {
  const to = (host) => JSON.parse(JSON.stringify({ ...after(step), ...files }).replaceAll("HOST", host));
  expect([await verdictOn(claude(), to("a")), await verdictOn(to("a"), to("b"))]).toEqual([
    "unclear",
    "unclear",
  ]);
});

test.each([
  ["CLAUDE_CODE_SAFE_MODE=1", "widens"],
  ["ANTHROPIC_MODEL=$MODEL", "same"],
  ["ANTHROPIC_API_KEY=${{ secrets.KEY }}", "same"],
  ["FOLDER=$CLAUDE_CODE_HOME", "same"],
])("an earlier step that sets %s: %s", async (line, verdict) => {
  expect(await verdictOn(claude(), after(exporting(line)))).toBe(verdict);
});
