import { spawnSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { contract } from "../bench/contracts.js";
import { PAST_LIMITS } from "../bench/shapes.js";
import { parseFile } from "../src/base/source/parse.js";
import { ALL_CASES, CLEAN } from "./support/contracts.js";
import { expectSound, mutations } from "./support/mutations.js";
import { aclint, CLI, project, ROOT } from "./support/project.js";

const TEXTS = [
  contract(1, ["vague", "redundant"]),
  readFileSync(join(ROOT, "fixtures/examples/billing-agent/contract.yaml"), "utf8"),
];

test.each([
  ["whole contracts", "a.yaml", TEXTS],
  ["the rules' cases", "a.yaml", ALL_CASES],
  [
    "JSON",
    "a.json",
    TEXTS.map((text) => JSON.stringify(parseFile(text, "a.yaml").documents[0].value, null, 2)),
  ],
])("mutations of %s cause no crash, no span outside the file, and no broken fix", (_, name, texts) => {
  fc.assert(
    fc.property(mutations(texts), (text) => void expectSound(text, name)),
    { numRuns: 1500 },
  );
});

function lintInSmallHeap(cwd, file) {
  return spawnSync(process.execPath, ["--max-old-space-size=256", CLI, file], { cwd, encoding: "utf8" });
}

test.each(PAST_LIMITS)("$name is refused in a 256 MiB heap", ({ file, text, refusal }) => {
  const { status, stdout, stderr } = lintInSmallHeap(project({ [file]: text }), file);
  expect([status, stderr]).toEqual([1, ""]);
  expect(stdout).toMatch(new RegExp(`^error\\[AC001\\]: .*${refusal}`));
});

test("a flood of YAML errors below the token limit is one finding, in a 256 MiB heap", () => {
  const { stdout } = lintInSmallHeap(project({ "a.yaml": `[${",".repeat(240_000)}]` }), "a.yaml");
  expect(stdout).toMatch(/^error\[AC001\]: invalid YAML: Unexpected ,[^]*1 error\n$/);
});

test("blank lines, comments and the words of a text weigh little", () => {
  const text = `${CLEAN}x-a: |\n  ${"a,".repeat(500_001)}\n${"\n#\n".repeat(340_000)}`;
  expect(lintInSmallHeap(project({ "a.yaml": text }), "a.yaml").stdout).toContain("no findings");
});

test("a file far larger than memory is refused without being read", () => {
  const cwd = project({ "a.yaml": "" });
  truncateSync(join(cwd, "a.yaml"), 2 ** 36);
  expect(lintInSmallHeap(cwd, "a.yaml").stdout).toContain("larger than the limit of 2 MiB");
});

test.each([
  ["lint", "text"],
  ["lint", "json"],
  ["lint", "sarif"],
  ["lint", "github"],
  ["diff", "text"],
  ["diff", "markdown"],
  ["diff", "json"],
])("text from a contract or a file name stays text in %s --format %s", (command, format) => {
  const hostile = "\n::error::x ##[error]y \x1b[2J \u009b \u202e\r::stop-commands::z";
  const [name, quoted] = [`::a${hostile}.yaml`, JSON.stringify(hostile)];
  const cwd = project({
    "old.yaml": CLEAN,
    [name]: `${CLEAN}side_effects: [${quoted}]\napprovals: [{action: a, condition: ${quoted}}]\nprovisional: true # ##[error] \x1b[2J\n`,
  });
  const { stdout, stderr } = aclint(
    [command, ...(command === "diff" ? ["old.yaml", name] : [name, `gone${name}`]), "--format", format],
    { cwd },
  );
  expect(stdout).toContain("stop-commands");
  for (const line of (stdout + stderr).split("\n")) {
    expect(line).not.toMatch(/[\p{Cc}\u202e]|##\[/u);
    expect(line).not.toMatch(format === "github" ? /^\s*::(?!(warning|notice) file=)/ : /^\s*::/);
  }
});

test("inputs on which quadratic code would never finish are linted and compared", () => {
  const many = (line) => Array.from({ length: 15_000 }, (_, index) => `\n- ${line(index)}`).join("");
  const segments = "a:".repeat(200_000);
  const crowded = `${CLEAN}resources:${many(() => "{name: g, access: read}")}\npermissions:${many((index) => `g:send_${index}`)}\napprovals:${many(() => "g")}`;
  const cwd = project({
    "long.yaml": `${CLEAN}permissions: ["${segments}x"]\napprovals: ["${segments}y"]`,
    "old.yaml": crowded,
    "new.yaml": crowded.replace("g:send_1\n", "g:read\n"),
  });
  expect(aclint(["long.yaml", "old.yaml"], { cwd }).stdout.slice(-40)).toContain(
    "2 files checked: 30000 warnings",
  );
  expect(aclint(["diff", "old.yaml", "new.yaml"], { cwd }).stdout).toContain("1 widens, 1 narrows");
});
