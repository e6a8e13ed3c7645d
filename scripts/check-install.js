// Installs the package into empty projects, from its tarball and from git, and uses it as a newcomer would.
import { buildSync } from "esbuild";
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { MANIFEST } from "./esbuild-options.js";

const scratch = mkdtempSync(join(tmpdir(), "aclint-install-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function run(cwd, [program, ...args], expectedStatus = 0, input = "") {
  const env = { ...process.env, ACLINT_HOME: join(scratch, "home"), NO_COLOR: "1" };
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env,
    input,
    encoding: "utf8",
    timeout: 600_000,
  });
  assert.equal(status, expectedStatus, `${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout + stderr;
}

const FILES = {
  "package.json": '{ "type": "module" }',
  "eslint.config.js": 'import aclint from "aclint/eslint";\nexport default aclint.configs.recommended;',
  "use.ts": `
    import { defineRule, diffContracts, lintFiles, lintText, listAgents, listTools } from "aclint";
    import { guardTools } from "aclint/ai-sdk";
    import type { GuardToolsOptions } from "aclint/openai-agents";
    import { createGuard, createIdentity, createMemoryStore, signEnvelope } from "aclint/beacon";
    import { contract, ContractEnforcer, defineContract } from "aclint/runtime";

    const agent = defineContract({ version: 1.2, workflow: "a", permissions: ["db:read"] });
    // @ts-expect-error: there is no such level.
    defineContract({ version: 1.2, workflow: "a", risk: { level: "mild" } });
    // @ts-expect-error: a rule sees only what it reads.
    defineRule({ id: "T", name: "t", severity: "note", summary: "", reads: [], check: ({ risk }) => [] });
    const rule = defineRule({
      id: "A", name: "a", severity: "note", summary: "", reads: ["agents"],
      check: ({ agents }) => agents.map(({ place, name }) => ({ place, message: name })),
    });
    const { findings } = await lintFiles("code/agent.py", { rules: [rule] });
    if (findings[0]?.message !== "notes") throw new Error("a rule saw no agent");
    const read = ContractEnforcer.from(agent).gate("db:read", "permission", (args: { id: number }) => args.id);
    const id: number = await read({ id: 7 });
    const tabled = ContractEnforcer.from({ ...agent, "x-aclint": { tools: { read: "db:read" } } });
    const tools = guardTools(tabled, { read: { execute: async (args: { id: number }, _: object) => args.id } });
    const same: number = await tools.read.execute({ id }, { toolCallId: "1" });
    // @ts-expect-error: a user is a string.
    const options: GuardToolsOptions = { user: 7 };
    if (same !== id) throw new Error("guardTools changed a tool");
    const envelope = signEnvelope({ kind: "hello", ts: Math.floor(Date.now() / 1000) }, createIdentity());
    const { status } = await createGuard({ store: createMemoryStore() }).receive(JSON.stringify(envelope));
    const { changes } = diffContracts(contract\`{version: 1.2, workflow: a}\`, agent);
    const { files } = await lintFiles(["agents"]);
    const found: string[] = (await listTools(["code"])).tools.map((tool) => tool.name);
    const given: string[] = (await listAgents("code")).agents.flatMap(({ tools }) => tools);
    console.log([id, status, changes.length, lintText("").files, files, ...found, ...given].join(" "));`,
  "use-plugin.ts": `
    import { defineConfig } from "eslint/config";
    import aclint from "aclint/eslint";

    defineConfig({ plugins: { aclint } }, aclint.configs.strict);`,
  "code/agent.py":
    "from agents import Agent, function_tool\n\n@function_tool\ndef delete_note(id): ...\n\nAgent(name='notes', tools=[delete_note])\n",
  "code/agent.ts":
    'import { tool } from "ai";\n\nexport const tools = { getNote: tool({ execute: (): void => {} }) };\n',
  "mailer.yaml": `
    version: 1.2
    system: { name: mailer }
    side_effects: [mail:send]
    guardrails: { budgets: { side_effects_per_window: 1, window: 1h } }
    x-aclint: { tools: { send: { action: mail:send, allow_if: 'host(url).matches("^example[.]com$")' } } }`,
};

const APP = `
  import "aclint/ai-sdk";
  import { createGuard } from "aclint/beacon";
  import { contract, ContractEnforcer } from "aclint/runtime";

  async function main(limited) {
    const guardrails = limited ? { rate_limit: { max_calls_per_minute: 100 } } : {};
    const agent = contract\`{version: 1.2, workflow: a, permissions: [db:read], guardrails: \${guardrails}}\`;
    const { decision } = await ContractEnforcer.from(agent).decide("db:read", "permission");
    console.log(decision, (await createGuard().receive("")).status);
  }
  main(process.argv[2]);`;

/** Bundles an app with no configuration. It runs anywhere, and needs node_modules only to open a store. */
function checkBundles(name, { hasLmdb }) {
  const cwd = join(scratch, name);
  writeFileSync(join(cwd, "app.js"), APP);
  for (const [format, file] of Object.entries({ esm: "bundle.mjs", cjs: "bundle.cjs" })) {
    const options = { entryPoints: ["app.js"], bundle: true, platform: "node", format, outfile: file };
    assert.deepEqual(buildSync({ absWorkingDir: cwd, ...options }).warnings, []);
    cpSync(join(cwd, file), join(scratch, file));
    assert.equal(run(scratch, [process.execPath, file]), "ALLOWED 400\n");
    const noStore = /^DENIED 400\n.*npm install lmdb.*`store`/;
    assert.match(run(scratch, [process.execPath, file, "limited"]), noStore);
    assert.match(run(cwd, [process.execPath, file, "limited"]), hasLmdb ? /^ALLOWED 400\n$/ : noStore);
  }
  console.log(`${name}: an app bundled by esbuild runs, as an ES module and as CommonJS`);
}

const MCP_SERVER = `
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, params } = JSON.parse(line);
    const result = { tools: [{ name: "send" }], ran: params.name };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });`;

const OPENAI_AGENT = `
  import { RunContext, tool } from "@openai/agents";
  import { guardTools } from "aclint/openai-agents";
  import { ContractEnforcer } from "aclint/runtime";

  const enforcer = ContractEnforcer.from({ version: 1.2, workflow: "a", "x-aclint": { tools: { wipe: false } } });
  const parameters = { type: "object" as const, properties: {}, required: [], additionalProperties: false as const };
  const [wipe] = guardTools(enforcer, [tool({ name: "wipe", description: "", parameters, execute: () => "ran" })]);
  wipe.invoke(new RunContext(), "{}").then(console.log);`;

/** As installed, so without the bytecode that the CLI saves when it runs. */
function sizeOf(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && !entry.name.endsWith(".cache"),
  );
  return entries.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0);
}

const sizes = { "the Action's bundle": sizeOf("dist") };
const bin = (name, program) => join(scratch, name, "node_modules/.bin", program);

function typeCheck(name, file, ...flags) {
  const options = ["--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  run(join(scratch, name), [bin(name, "tsc"), ...options, ...flags, file]);
}

/** Nothing but the compiler is installed beside the package, so that it cannot borrow another's dependency. */
function checkAlone(name, installArguments) {
  const cwd = join(scratch, name);
  mkdirSync(join(cwd, "code"), { recursive: true });
  for (const [file, text] of Object.entries(FILES)) writeFileSync(join(cwd, file), text);
  cpSync("fixtures/examples", join(cwd, "agents"), { recursive: true });
  run(cwd, ["npm", "install", ...installArguments]);
  sizes[`${name}, installed with its dependencies`] = sizeOf(join(cwd, "node_modules"));

  const aclint = (...args) => run(cwd, [bin(name, "aclint"), ...args]);
  assert.match(aclint("agents"), /AC210[^]*3 files checked/);
  assert.match(aclint("agents", "--schema", "node_modules/aclint/schemas/contract.json"), /3 files/);
  assert.match(aclint("tools", "list", "code"), /destructive +delete_note[^]*read +getNote/);
  assert.match(aclint("agents", "list", "code"), /^notes .*\n +destructive +delete_note/m);
  aclint("init", "code/contract.yaml", "--from", "code");
  assert.match(aclint("code"), /AC810[^]*3 files checked: 1 warning/);
  console.log(`${name}: the CLI lints, and reads the tools in Python and TypeScript`);

  const { typescript, "@types/node": nodeTypes } = MANIFEST.devDependencies;
  const flags = installArguments.filter((argument) => argument.startsWith("--"));
  run(cwd, ["npm", "install", `typescript@${typescript}`, `@types/node@${nodeTypes}`, ...flags]);
  typeCheck(name, "use.ts");
  assert.match(run(cwd, [process.execPath, "use.js"]), /^7 200 1 1 3 delete_note getNote delete_note$/m);
  console.log(`${name}: the library's entry points import and type-check`);
}

/** With no MCP SDK installed, the gateway lists a server's tools and holds it to a budget. */
function checkGateway(name, { hasLmdb }) {
  const cwd = join(scratch, name);
  const mcp = (...args) => [bin(name, "aclint"), "mcp", ...args, "--", process.execPath, "-e", MCP_SERVER];
  assert.deepEqual(JSON.parse(run(cwd, mcp("list"))), { tools: [{ name: "send" }] });
  const params = { name: "send", arguments: { url: "https://example.com" } };
  const call = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  const gateway = mcp("run", "--contract", "mailer.yaml", "--state", "gateway-state");
  const send = () => run(cwd, gateway, hasLmdb ? 0 : 2, call);
  if (!hasLmdb) return assert.match(send(), /npm install lmdb/);
  assert.match(send(), /"ran":"send"/);
  assert.match(send(), /more than 1 side effect/);
  console.log(`${name}: the gateway passes a call, and remembers its budget after a restart`);
}

/** The steps of docs/rollout.md, in a repository of their own. */
function checkRollout(name) {
  const cwd = join(scratch, `${name}-rollout`);
  const aclint = (args, status, input) => run(cwd, [bin(name, "aclint"), ...args], status, input);
  const git = (...args) => run(cwd, ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", ...args]);
  const write = (file, text) => writeFileSync(join(cwd, file), text);
  mkdirSync(join(cwd, ".claude"), { recursive: true });
  write("agent.py", FILES["code/agent.py"]);
  write("policy.yaml", "rules: { unrestricted-agent: error }\nlocked: [unrestricted-agent]");
  write("aclint.config.yaml", "extends: policy.yaml");
  assert.match(aclint(["agents", "list", "--format", "markdown"]), /```mermaid/);
  assert.match(aclint(["agents", "list", "--format", "csv"]), /notes,.*delete_note/);
  aclint(["init", "--from", "agent.py"]);
  write("contract.yaml", readFileSync(join(cwd, "contract.yaml"), "utf8").replace(/^provisional.*\n/m, ""));
  git("init");
  git("add", "--all");
  git("commit", "--message", "base");

  write("agent.py", `${FILES["code/agent.py"]}\n@function_tool\ndef send(line): ...\n`);
  write(".claude/settings.json", '{ "permissions": { "allow": ["Bash"] } }');
  assert.match(
    aclint(["diff", "--base", "HEAD"], 1),
    /"send" is new[^]*\.claude\/settings\.json|settings\.json[^]*"send" is new/,
  );
  assert.match(aclint([], 1), /AC921[^]*locks this rule/);
  assert.match(aclint(["init", "--update"]), /send/);

  const call = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "delete_note" },
  });
  const observe = ["--contract", "contract.yaml", "--observe", "--audit", "audit.jsonl", "--audit-args"];
  assert.match(
    aclint(["mcp", "run", ...observe, "--", process.execPath, "-e", MCP_SERVER], 0, call),
    /"ran"/,
  );
  assert.match(aclint(["trace", "audit.jsonl", "--contract", "contract.yaml"], 1), /would deny 0 and hold 1/);
  aclint(["approvals", "list"]);
  console.log(`${name}: the inventory, the diff, a lock, an update, observing and a trace run`);
}

function checkPlugin(name, installArguments) {
  const cwd = join(scratch, name);
  run(cwd, ["npm", "install", ...installArguments]);
  assert.match(run(cwd, [bin(name, "eslint"), "agents"]), /aclint\/approval-guards-nothing/);
  typeCheck(name, "use-plugin.ts");
  console.log(`${name}: the plugin type-checks, and runs under ${installArguments[0]}`);
}

/** The adapter loads the SDK, and must get the copy that the app has, under `import` and under `require`. */
function checkOpenAiAgents(name) {
  const cwd = join(scratch, name);
  run(cwd, ["npm", "install", `@openai/agents@${MANIFEST.devDependencies["@openai/agents"]}`]);
  for (const [source, compiled] of Object.entries({ "agent.mts": "agent.mjs", "agent.cts": "agent.cjs" })) {
    writeFileSync(join(cwd, source), OPENAI_AGENT);
    typeCheck(name, source, "--skipLibCheck");
    assert.match(run(cwd, [process.execPath, compiled]), /^The tool did not run/m);
  }
  console.log(`${name}: guardTools gates an OpenAI Agents tool, from an ES module and from CommonJS`);
}

function check(name, installArguments, options) {
  checkAlone(name, installArguments);
  checkGateway(name, options);
  checkBundles(name, options);
  if (options.hasLmdb) checkRollout(name);
}

/** A dependency that no file in lib/ loads would be installed by every user for nothing. */
function checkDependencies(name) {
  const lib = join(scratch, name, "node_modules/aclint/lib");
  const scripts = readdirSync(lib, { recursive: true }).filter((file) => /\.c?js$/.test(file));
  const code = scripts.map((file) => readFileSync(join(lib, file), "utf8")).join("\n");
  const isLoaded = (dependency) => new RegExp(`(from |\\()"${dependency}["/]`).test(code);
  assert.deepEqual(
    Object.keys(MANIFEST.dependencies).filter((dependency) => !isLoaded(dependency)),
    [],
  );
}

// As pre-commit does, this takes all of stdout for the tarball's name.
const packed = execFileSync("npm", ["pack", "--pack-destination", scratch], {
  encoding: "utf8",
  stdio: "pipe",
});
assert.equal(packed.trim(), `aclint-${MANIFEST.version}.tgz`);
const tarball = join(scratch, packed.trim());
check("tarball", [tarball], { hasLmdb: true });
checkDependencies("tarball");
sizes["the tarball"] = statSync(tarball).size;
sizes["the package, unpacked"] = sizeOf(join(scratch, "tarball/node_modules/aclint"));
checkPlugin("tarball", ["eslint@9"]);
checkOpenAiAgents("tarball");

check("no-optional", [tarball, "--omit=optional"], { hasLmdb: false });
const serve = (...flags) =>
  run(scratch, [bin("no-optional", "aclint"), "webhook", "serve", "--port", "0", ...flags], 2);
assert.match(serve(), /npm install lmdb/);
assert.match(serve("--redis", "redis://127.0.0.1:1"), /npm install @redis\/client/);
console.log("no-optional: the commands that need a missing package name it");

const fromGit = [`git+${pathToFileURL(resolve("."))}`, "--allow-git=root"];
check("git", fromGit, { hasLmdb: true });
checkPlugin("git", [`eslint@${MANIFEST.devDependencies.eslint}`, "--allow-git=root"]);

const globally = (prefix) => ["npm", "install", "--global", "--prefix", join(scratch, prefix), ...fromGit];
assert.match(run(scratch, globally("linked"), 1), /add --install-links/);
run(scratch, [...globally("copied"), "--install-links"]);
assert.match(run(".", [join(scratch, "copied/bin/aclint"), "fixtures/examples"]), /AC210[^]*3 files checked/);
console.log("installed globally from git, as pre-commit does it, the CLI lints");

console.log(`\nSizes, as in docs/cli.md:`);
for (const [what, bytes] of Object.entries(sizes)) console.log(`  ${what}: ${(bytes / 1e6).toFixed(1)} MB`);
