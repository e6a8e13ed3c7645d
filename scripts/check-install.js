// Installs the package into empty projects, from its tarball and from git, and uses it as a newcomer would.
import { buildSync } from "esbuild";
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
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
    import { defineConfig } from "eslint/config";
    import { defineRule, diffContracts, lintFiles, lintText } from "aclint";
    import { guardTools } from "aclint/ai-sdk";
    import { guardTools as guardAgentTools } from "aclint/openai-agents";
    import { createGuard, createIdentity, signEnvelope } from "aclint/beacon";
    import aclint from "aclint/eslint";
    import { contract, ContractEnforcer, defineContract } from "aclint/runtime";

    const agent = defineContract({ version: 1.2, workflow: "a", permissions: ["db:read"] });
    // @ts-expect-error: there is no such level.
    defineContract({ version: 1.2, workflow: "a", risk: { level: "mild" } });
    // @ts-expect-error: a rule sees only what it reads.
    defineRule({ id: "T", name: "t", severity: "note", summary: "", reads: [], check: ({ risk }) => [] });
    const read = ContractEnforcer.from(agent).gate("db:read", "permission", (args: { id: number }) => args.id);
    const id: number = await read({ id: 7 });
    const tabled = ContractEnforcer.from({ ...agent, "x-aclint": { tools: { read: "db:read" } } });
    const tools = guardTools(tabled, { read: { execute: async (args: { id: number }, _: object) => args.id } });
    const same: number = await tools.read.execute({ id }, { toolCallId: "1" });
    const [{ name }] = guardAgentTools(tabled, [{ type: "function", name: "read" }]);
    if (same !== id || name !== "read") throw new Error("guardTools changed a tool");
    const envelope = signEnvelope({ kind: "hello", ts: Math.floor(Date.now() / 1000) }, createIdentity());
    const { status } = await createGuard().receive(JSON.stringify(envelope));
    const { changes } = diffContracts(contract\`{version: 1.2, workflow: a}\`, agent);
    defineConfig({ plugins: { aclint } }, aclint.configs.strict);
    console.log([id, status, changes.length, lintText("").files, (await lintFiles(["agents"])).files].join(" "));`,
};

const APP = `
  import "aclint/ai-sdk";
  import "aclint/openai-agents";
  import { createGuard } from "aclint/beacon";
  import { contract, ContractEnforcer, openLmdbStore } from "aclint/runtime";

  async function main(folder) {
    const store = folder && (await openLmdbStore(folder));
    const agent = contract\`{version: 1.2, workflow: a, permissions: [db:read]}\`;
    const { decision } = await ContractEnforcer.from(agent, store && { store }).decide("db:read", "permission");
    console.log(decision, (await createGuard().receive("")).status);
    await store?.close();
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
    const withStore = run(cwd, [process.execPath, file, "state"], hasLmdb ? 0 : 1);
    assert.match(withStore, hasLmdb ? /^ALLOWED 400$/m : /npm install lmdb/);
  }
  console.log(`${name}: an app bundled by esbuild runs, as an ES module and as CommonJS`);
}

const MCP_SERVER = `
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, params } = JSON.parse(line);
    const result = { tools: [{ name: "send" }], ran: params.name };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });`;

/** The package alone, with no MCP SDK beside it, lists a server's tools and holds it to a budget. */
function checkGateway(tarball) {
  const cwd = join(scratch, "gateway");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}");
  writeFileSync(
    join(cwd, "contract.yaml"),
    `{ version: 1.2, system: { name: mailer }, side_effects: [mail:send],
       guardrails: { budgets: { side_effects_per_window: 1, window: 1h } },
       x-aclint: { tools: { send: { action: mail:send, allow_if: 'host(url) == "example.com"' } } } }`,
  );
  run(cwd, ["npm", "install", tarball]);
  const mcp = (...args) => [
    join(cwd, "node_modules/.bin/aclint"),
    "mcp",
    ...args,
    "--",
    process.execPath,
    "-e",
    MCP_SERVER,
  ];
  assert.deepEqual(JSON.parse(run(cwd, mcp("list"))), { tools: [{ name: "send" }] });
  const params = { name: "send", arguments: { url: "https://example.com" } };
  const call = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  const send = () => run(cwd, mcp("run", "--contract", "contract.yaml"), 0, call);
  assert.match(send(), /"ran":"send"/);
  assert.match(send(), /more than 1 side effect/);
  console.log("from the tarball, the gateway passes a call, and remembers its budget after a restart");
}

function check(name, installArguments) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  for (const [file, text] of Object.entries(FILES)) writeFileSync(join(cwd, file), text);
  cpSync("fixtures/examples", join(cwd, "agents"), { recursive: true });
  const { typescript, "@types/node": nodeTypes } = MANIFEST.devDependencies;
  run(cwd, ["npm", "install", `typescript@${typescript}`, `@types/node@${nodeTypes}`, ...installArguments]);

  const bin = (program) => join(cwd, "node_modules/.bin", program);
  // The search starts below use.ts, which embeds a wrong contract on purpose.
  const lint = (...args) => run(join(cwd, "agents"), [bin("aclint"), ...args]);
  assert.match(lint(), /AC210[^]*3 files checked/);
  assert.match(lint("--schema", "../node_modules/aclint/schemas/contract.json"), /3 files/);
  assert.match(run(cwd, [bin("eslint"), "agents"]), /aclint\/approval-guards-nothing/);
  run(cwd, [
    bin("tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "--types",
    "node",
    "use.ts",
  ]);
  assert.match(run(cwd, [process.execPath, "use.js"]), /^7 200 1 1 3$/m);
  console.log(`${name}: the CLI lints, every entry point imports and type-checks, and the plugin runs`);
  return (...args) => run(cwd, [bin("aclint"), ...args], 2);
}

// As pre-commit does, this takes all of stdout for the tarball's name.
const packed = execFileSync("npm", ["pack", "--pack-destination", scratch], {
  encoding: "utf8",
  stdio: "pipe",
});
assert.equal(packed.trim(), `aclint-${MANIFEST.version}.tgz`);
const tarball = join(scratch, packed.trim());
const refusal = check("tarball-eslint-9", [tarball, "eslint@9", "--omit=optional"]);
assert.match(refusal("webhook", "serve", "--port", "0"), /npm install lmdb/);
assert.match(
  refusal("webhook", "serve", "--port", "0", "--redis", "redis://127.0.0.1:1"),
  /npm install @redis\/client/,
);
console.log("without the optional packages, the commands that need one name it");
checkBundles("tarball-eslint-9", { hasLmdb: false });
checkGateway(tarball);

const fromGit = [`git+${pathToFileURL(resolve("."))}`, "--allow-git=root"];
check("git-eslint-10", [...fromGit, `eslint@${MANIFEST.devDependencies.eslint}`]);
checkBundles("git-eslint-10", { hasLmdb: true });

const globally = (prefix) => ["npm", "install", "--global", "--prefix", join(scratch, prefix), ...fromGit];
assert.match(run(scratch, globally("linked"), 1), /add --install-links/);
run(scratch, [...globally("copied"), "--install-links"]);
assert.match(run(".", [join(scratch, "copied/bin/aclint"), "fixtures/examples"]), /AC210[^]*3 files checked/);
console.log("installed globally from git, as pre-commit does it, the CLI lints");
