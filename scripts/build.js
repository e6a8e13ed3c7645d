// Builds lib/: the library and the commands as ES modules, and the CLI's entry as one file.
import { build } from "esbuild";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import "./generate.js";

const common = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  loader: { ".md": "text" },
  mainFields: ["module", "main"],
};
const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(
  readFileSync("package.json", "utf8"),
);

rmSync("lib", { recursive: true, force: true });

await build({
  ...common,
  entryPoints: ["src/**/index.ts", "src/cli/commands/*.ts"],
  outdir: "lib",
  outbase: "src",
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[hash]",
  external: Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }),
});

await build({ ...common, entryPoints: ["src/cli/main.ts"], outfile: "lib/cli/main.cjs", minify: true });
chmodSync("lib/cli/main.cjs", 0o755);
