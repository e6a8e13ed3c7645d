import { readFileSync } from "node:fs";
import { resolve } from "node:path";

export const MANIFEST = JSON.parse(readFileSync("package.json", "utf8"));

/** The ES modules in lib/, and the source of each. */
export const ENTRY_POINTS = {
  index: "src/hosts/library/index.ts",
  "eslint/index": "src/hosts/eslint/index.ts",
  "runtime/index": "src/enforce/index.ts",
  "beacon/index": "src/beacon/index.ts",
  "ai-sdk/index": "src/hosts/adapters/ai-sdk.ts",
  "openai-agents/index": "src/hosts/adapters/openai-agents.ts",
  "cli/falsify": "src/hosts/cli/falsify.ts",
  "store/index": "src/store/index.ts",
};

/** Keeps the rest of package.json out of the bundles, so that a new script does not change the Action's. */
const manifestInBrief = {
  name: "manifest-in-brief",
  setup(build) {
    const { version, repository } = MANIFEST;
    build.onLoad({ filter: /package\.json$/ }, ({ path }) =>
      path === resolve("package.json")
        ? { contents: JSON.stringify({ version, repository }), loader: "json" }
        : undefined,
    );
  },
};

export const COMMON_OPTIONS = {
  bundle: true,
  metafile: true,
  legalComments: "none",
  platform: "node",
  target: "node20.19",
  loader: { ".md": "text" },
  mainFields: ["module", "main"],
  plugins: [manifestInBrief],
  // From lib/chunks/ and from lib/cli/.
  define: { PYTHON_GRAMMAR: '"../tree-sitter-python.wasm"' },
  // The same code as `yaml`'s Node build, but it tree-shakes and does not read process.env for every token.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
};
