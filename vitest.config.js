import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { PYTHON_GRAMMAR } from "./scripts/python-grammar.js";

/** Rules import their own pages, as the build's text loader lets them. */
const markdownAsText = {
  name: "markdown-as-text",
  load: (id) => (id.endsWith(".md") ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null),
};

export default defineConfig({
  plugins: [markdownAsText],
  define: { PYTHON_GRAMMAR: JSON.stringify(resolve(PYTHON_GRAMMAR)) },
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/seed.ts", "test/support/home.ts"],
    // Loading and warming up the source anew for each file is slow.
    isolate: false,
    // Most tests wait for a process, so one more worker than cores keeps them all busy.
    maxWorkers: availableParallelism() + 1,
    // A hang detector, not a speed target: many tests start real processes on small machines.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
