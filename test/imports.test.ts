import { dirname } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { COMMON_OPTIONS } from "../scripts/esbuild-options.js";
import { ROOT } from "./support/project.js";

const BASE = ["text", "source", "schema", "contract"];
const LINTER = [...BASE, "package", "lint", "report"];

/** What each folder may import at run time. docs/architecture.md draws the same. */
const ALLOWED = {
  package: [],
  text: [],
  source: ["text"],
  schema: ["text", "source"],
  contract: ["text", "source", "schema"],
  lint: BASE,
  rules: [...BASE, "package", "lint"],
  diff: [...BASE, "lint"],
  store: ["text"],
  options: ["text", "source"],
  beacon: ["text", "source", "options", "store"],
  runtime: [...BASE, "options", "store", "beacon"],
  harness: [...BASE, "beacon", "runtime"],
  report: [...BASE, "package", "lint", "diff"],
  workspace: [...LINTER, "diff"],
  library: [...LINTER, "rules", "diff", "workspace"],
  index: ["lint", "library"],
  eslint: [...LINTER, "rules", "workspace"],
  action: [...LINTER, "rules", "diff", "workspace", "harness"],
  cli: [...LINTER, "rules", "diff", "workspace", "store", "beacon", "runtime", "harness"],
};

const layerOf = (file) => (file.startsWith("rules/") ? "rules" : file.split("/")[1].replace(".ts", ""));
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
  "src/**/index.ts",
  "src/action/main.ts",
  "src/cli/main.ts",
  "src/cli/worker.ts",
  "src/cli/linter.ts",
  "src/cli/commands/*.ts",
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

test("there are no cycles", () => {
  const done = new Set();
  function visit(file, trail) {
    expect(trail, file).not.toContain(file);
    if (done.has(file)) return;
    for (const other of whole.get(file) ?? []) visit(other, [...trail, file]);
    done.add(file);
  }
  for (const file of whole.keys()) visit(file, []);
});

test("what a contract means needs no I/O", () => {
  const imports = [...whole]
    .filter(([file]) => /^(src\/(contract|lint|diff|report)|rules)/.test(dirname(file)))
    .flatMap(([, paths]) => paths);
  expect(imports.filter((path) => /^node:(fs|child_process|net|http)/.test(path))).toEqual([]);
});

test.each(["runtime", "beacon"])("aclint/%s loads no rule, ESLint or Actions code", async (entry) => {
  const loaded = [...(await graphOf(`src/${entry}/index.ts`))].flat(2);
  expect(
    loaded.filter((path) =>
      /^(rules|src\/(lint|eslint|action)|eslint|@actions|@typescript-eslint)\b/.test(path),
    ),
  ).toEqual([]);
});

test("the public surface is what has been promised", async () => {
  const namesOf = async (entry) => Object.keys(await import(`${ROOT}/lib/${entry}index.js`)).sort();
  expect({
    aclint: await namesOf(""),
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
        "openLmdbStore",
        "openRedisStore",
        "parseTrace",
        "toTraceEntry",
      ],
    }
  `);
});
