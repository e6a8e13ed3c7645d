import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import ts from "typescript";
import { expect, test } from "vitest";
import { COMMON_OPTIONS, ENTRY_POINTS } from "../scripts/esbuild-options.js";
import { ROOT } from "./support/project.js";

const BASE = ["text", "data", "group", "memo", "progress", "long", "package", "source", "schema", "options"];
const CORE = [...BASE, "contract"];
const LINTER = [...CORE, "repository", "carriers", "agents", "check", "report"];

/** What each folder may import at run time. docs/architecture.md draws the same. */
const ALLOWED = {
  package: [],
  text: [],
  data: [],
  group: [],
  memo: [],
  progress: [],
  long: ["progress"],
  source: ["text", "data"],
  schema: ["text", "data", "source"],
  options: ["text", "data"],
  contract: BASE,
  repository: BASE,
  agents: [...CORE, "repository", "carriers"],
  carriers: [...CORE, "repository"],
  store: BASE,
  check: [...CORE, "repository", "carriers", "agents"],
  rules: [...CORE, "agents", "check"],
  compare: [...CORE, "repository", "carriers", "agents", "check"],
  signing: BASE,
  beacon: [...BASE, "store", "signing"],
  enforce: [...CORE, "store", "signing", "beacon"],
  gateway: [...CORE, "enforce"],
  harness: [...CORE, "store", "signing", "beacon", "enforce"],
  report: [...CORE, "agents", "check", "compare"],
  adapters: [...CORE, "enforce"],
  library: [...LINTER, "rules", "compare"],
  eslint: [...LINTER, "rules"],
  action: [...LINTER, "rules", "compare", "harness"],
  cli: [
    ...LINTER,
    "rules",
    "compare",
    "store",
    "signing",
    "beacon",
    "enforce",
    "gateway",
    "harness",
    "library",
  ],
};

const layerOf = (file) => /^(?:src\/(?:base\/|hosts\/)?)?(\w+)/.exec(file)[1];
const isOurs = (file) => /^(src|rules)\//.test(file);

async function graphOf(...entryPoints) {
  const { metafile } = await build({
    ...COMMON_OPTIONS,
    alias: {},
    entryPoints,
    packages: "external",
    format: "esm",
    outdir: "unused",
    write: false,
  });
  return new Map(
    Object.entries(metafile.inputs)
      .filter(([file]) => isOurs(file))
      .map(([file, { imports }]) => [
        file,
        imports.filter(({ external, path }) => !external || !path.startsWith(".")).map(({ path }) => path),
      ]),
  );
}

const whole = await graphOf(
  ...Object.values(ENTRY_POINTS),
  "src/hosts/action/main.ts",
  "src/hosts/cli/main.ts",
  "src/hosts/cli/worker.ts",
  "src/hosts/cli/linter.ts",
  "src/hosts/cli/dispatch.ts",
);

test("imports run one way", () => {
  const wrong = [...whole].flatMap(([file, imports]) =>
    imports
      .filter(
        (other) => isOurs(other) && ![layerOf(file), ...ALLOWED[layerOf(file)]].includes(layerOf(other)),
      )
      .map((other) => `${file} -> ${other}`),
  );
  expect(wrong).toEqual([]);
});

test("there are no cycles, even of types", () => {
  // The bundler drops imports of types, so these are read from the text.
  const importsOf = (file) =>
    ts
      .preProcessFile(readFileSync(file, "utf8"))
      .importedFiles.filter(({ fileName }) => /^\..*\.js$/.test(fileName))
      .map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, ".ts")))
      .filter((other) => existsSync(other));
  const done = new Set();
  function visit(file, trail) {
    expect(trail, file).not.toContain(file);
    if (done.has(file)) return;
    for (const other of importsOf(file)) visit(other, [...trail, file]);
    done.add(file);
  }
  for (const file of whole.keys()) visit(file, []);
});

test("what a contract means needs no I/O", () => {
  const imports = [...whole]
    .filter(([file]) => /^(src\/(contract|carriers|check|compare|report)|rules)/.test(dirname(file)))
    .filter(([file]) => !/^src\/(check\/workspace|compare\/repository)/.test(file))
    .flatMap(([, paths]) => paths);
  expect(imports.filter((path) => /^node:(fs|child_process|net|http)/.test(path))).toEqual([]);
});

test.each(["runtime", "beacon"])("aclint/%s loads no rule, ESLint or Actions code", async (entry) => {
  const loaded = [...(await graphOf(ENTRY_POINTS[`${entry}/index`]))].flat(2);
  expect(
    loaded.filter((path) => /^(rules|src\/(check|hosts)|eslint|@actions|@typescript-eslint)\b/.test(path)),
  ).toEqual([]);
});

test("the public surface is what has been promised", async () => {
  const namesOf = async (entry) => Object.keys(await import(`${ROOT}/lib/${entry}index.js`)).sort();
  expect({
    aclint: await namesOf(""),
    "ai-sdk": await namesOf("ai-sdk/"),
    "openai-agents": await namesOf("openai-agents/"),
    eslint: await namesOf("eslint/"),
    runtime: await namesOf("runtime/"),
    beacon: await namesOf("beacon/"),
  }).toMatchInlineSnapshot(`
    {
      "aclint": [
        "defineRule",
        "diffContracts",
        "lintFiles",
        "lintText",
        "listAgents",
        "listTools",
      ],
      "ai-sdk": [
        "guardTools",
      ],
      "beacon": [
        "canonicalJson",
        "createGuard",
        "createIdentity",
        "createMemoryStore",
        "createWebhook",
        "frameEnvelope",
        "listenUdp",
        "loadIdentity",
        "openLmdbStore",
        "openRedisStore",
        "saveIdentity",
        "sendUdp",
        "sendWebhook",
        "signEnvelope",
      ],
      "eslint": [
        "createPlugin",
        "default",
      ],
      "openai-agents": [
        "guardTools",
      ],
      "runtime": [
        "ApprovalPendingError",
        "ContractEnforcer",
        "ContractValidationError",
        "ContractViolationError",
        "GuardrailViolationError",
        "ProvisionalContractError",
        "TraceError",
        "contract",
        "createMemoryStore",
        "defineContract",
        "formatTrace",
        "openAuditFile",
        "openLmdbStore",
        "openRedisStore",
        "parseTrace",
        "toTraceEntry",
      ],
    }
  `);
});
