import { join } from "node:path";
import { describe, expect } from "vitest";
import { FRAMEWORKS } from "../../src/agents/code/frameworks/index.js";
import { ROOT } from "../support/project.js";
import { testCasesIn } from "./cases.js";

describe.each(FRAMEWORKS.map(({ id }) => id))("%s", (id) => {
  testCasesIn(join(ROOT, `src/agents/code/frameworks/${id}.cases.md`), ({ tools }) => {
    expect(tools.filter(({ framework }) => framework !== id)).toEqual([]);
  });
});
