// Builds lib/: the library and the commands as ES modules, and the linting CLI as one file that starts fast.
import { build } from "esbuild";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { COMMON_OPTIONS, MANIFEST } from "./esbuild-options.js";
import "./generate.js";
import { licencesOf } from "./licences.js";

const { dependencies, optionalDependencies, peerDependencies } = MANIFEST;

rmSync("lib", { recursive: true, force: true });

const library = await build({
  ...COMMON_OPTIONS,
  entryPoints: ["src/**/index.ts", "src/cli/commands/*.ts"],
  outdir: "lib",
  outbase: "src",
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[hash]",
  alias: {},
  external: Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }),
});

const cli = await build({
  ...COMMON_OPTIONS,
  entryPoints: ["src/cli/main.ts", "src/cli/worker.ts"],
  outdir: "lib/cli",
  outExtension: { ".js": ".cjs" },
  minify: true,
  external: ["ajv", "write-file-atomic"],
});
chmodSync("lib/cli/main.cjs", 0o755);
writeFileSync("lib/licenses.txt", licencesOf(library, cli));
