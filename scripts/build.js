// Builds lib/: the library as ES modules, and the CLI as a few bundles that start fast.
import { build } from "esbuild";
import { hash } from "node:crypto";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { COMMON_OPTIONS, ENTRY_POINTS, MANIFEST } from "./esbuild-options.js";
import "./generate.js";
import { licencesOf } from "./licences.js";
import { copyPythonGrammar } from "./python-grammar.js";

const { dependencies, optionalDependencies, peerDependencies } = MANIFEST;

const external = Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });

rmSync("lib", { recursive: true, force: true });

const library = await build({
  ...COMMON_OPTIONS,
  entryPoints: ENTRY_POINTS,
  outdir: "lib",
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[hash]",
  alias: { ...COMMON_OPTIONS.alias, "@babel/parser": "./scripts/lazy/babel.js" },
  // `yaml` is bundled too: its Node build calls `require`, which fails in an app bundled as ES modules.
  external,
});

/** Errors are told apart by their class, so there must be one copy of each. */
const sharedErrors = {
  name: "shared-errors",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/enforce\/errors\.js$/ }, () => ({ path: "../runtime/index.js", external: true })),
};
// `require` loads a second copy of the OpenAI Agents SDK, and only the copy that made a tool can parse for it.
await build({
  ...COMMON_OPTIONS,
  entryPoints: [ENTRY_POINTS["openai-agents/index"]],
  outfile: "lib/openai-agents/index.cjs",
  plugins: [...COMMON_OPTIONS.plugins, sharedErrors],
  external,
});
writeFileSync(
  "lib/openai-agents/index.d.cts",
  'export * from "../types/src/hosts/adapters/openai-agents.js";\n',
);

const CLI_OPTIONS = { ...COMMON_OPTIONS, outdir: "lib/cli", outExtension: { ".js": ".cjs" } };

const BUNDLE_OPTIONS = {
  ...CLI_OPTIONS,
  minify: true,
  // Each is written as the function that bundles.ts calls, since wrapping it on each start would copy it.
  banner: { js: "(function (exports, module, require, __dirname) {" },
  footer: { js: "})" },
};

/** Libraries that only some runs need. scripts/lazy has a stand-in for each. */
const LIBRARIES = {
  babel: "@babel/parser",
  cel: "@marcbachmann/cel-js/evaluator",
  re2: "re2js",
  unbash: "unbash",
};
const libraries = await build({ ...BUNDLE_OPTIONS, entryPoints: LIBRARIES });

/** The readers of tools would double the linter's bundle, and only `sources` and rules on agents need them. */
const toolsApart = {
  name: "tools-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/tool-readers\.js$/ }, () => ({ path: "./tool-readers.cjs", external: true })),
};

const lazy = Object.entries({ ...LIBRARIES, picomatch: "picomatch", ignore: "ignore" });
const bundle = (entry, plugins = []) =>
  build({
    ...BUNDLE_OPTIONS,
    entryPoints: [entry],
    plugins: [...COMMON_OPTIONS.plugins, ...plugins],
    alias: {
      ...COMMON_OPTIONS.alias,
      ...Object.fromEntries(lazy.map(([name, library]) => [library, `./scripts/lazy/${name}.cjs`])),
    },
    external: [
      "ajv",
      "write-file-atomic",
      "web-tree-sitter",
      ...Object.keys(LIBRARIES).map((name) => `./${name}.cjs`),
    ],
    define: { ...COMMON_OPTIONS.define, "import.meta.dirname": "__dirname" },
    // A script that is compiled from a cache can `require` but not `import`.
    supported: { "dynamic-import": false },
  });

const bundles = [
  libraries,
  await bundle("src/hosts/cli/linter.ts", [toolsApart]),
  await bundle("src/check/workspace/tool-readers.ts"),
  await bundle("src/hosts/cli/dispatch.ts"),
];

const code = bundles
  .flatMap(({ metafile }) => Object.keys(metafile.outputs))
  .map((file) => readFileSync(file));
await build({
  ...CLI_OPTIONS,
  entryPoints: ["src/hosts/cli/main.ts", "src/hosts/cli/worker.ts"],
  define: { BUILD_ID: JSON.stringify(hash("sha256", Buffer.concat(code)).slice(0, 8)) },
});
chmodSync("lib/cli/main.cjs", 0o755);
writeFileSync("lib/licenses.txt", licencesOf(copyPythonGrammar("lib"), library, ...bundles));
