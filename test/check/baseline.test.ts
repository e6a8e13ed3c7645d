import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLEAN } from "../support/contracts.js";
import { IMPORT } from "../support/eslint.js";
import { aclint, project, writeFiles } from "../support/project.js";

const contract = (effects) =>
  `${CLEAN}observability: audit\nside_effects:\n${effects.map((name) => `  - ${name}\n`).join("")}`;
const stored = (cwd) => readFileSync(join(cwd, "aclint.baseline.json"), "utf8");
const lint = (cwd, ...args) => aclint(["--fail-on", "warning", ...args], { cwd });

function baselined(files) {
  const cwd = project(files);
  expect(lint(cwd, "--update-baseline").status).toBe(0);
  return cwd;
}

test("the file is versioned, sorted, and names items", () => {
  const cwd = baselined({
    "b/contract.yaml": contract(["purge", "drop"]),
    "a/contract.yaml": `${CLEAN}permissions: [bank:pay]\napprovals: [{action: pay, approver: [a]}]`,
  });
  const files = {
    "a/contract.yaml": { AC000: ["approvals[pay].approver type a list"], AC101: ["bank:pay"] },
    "b/contract.yaml": { AC302: ["drop", "purge"] },
  };
  expect(stored(cwd)).toBe(`${JSON.stringify({ version: 1, files }, null, 2)}\n`);
  expect(lint(join(cwd, "b")).stdout).toBe(
    "1 file checked: no new findings; 2 known findings in the baseline\n",
  );
});

test("moving and reordering resurfaces nothing", () => {
  const entries = ["{action: a, requried: true}", "{action: b, approver: 5}"];
  const cwd = baselined({
    "contract.yaml": contract(["drop", "purge"]),
    "b.contract.yaml": `${CLEAN}approvals: [${entries}]`,
  });
  writeFiles(cwd, {
    "contract.yaml": `# moved\n\n${contract(["send", "{type: Purge}", "drop"])}`,
    "b.contract.yaml": `${CLEAN}\napprovals: [${entries.toReversed()}]`,
  });
  expect(lint(cwd)).toMatchObject({
    status: 0,
    stdout: "2 files checked: no new findings; 6 known findings in the baseline\n",
  });
});

test("one fault swapped for another of the same rule is caught, and pruning does not hide it", () => {
  const cwd = baselined({ "contract.yaml": contract(["drop", "purge"]) });
  writeFiles(cwd, { "contract.yaml": contract(["drop", "wipe"]) });
  expect(lint(cwd)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(
      /"wipe"[^]*1 warning; 1 known finding in the baseline; 1 baseline entry to remove/,
    ),
  });
  expect(lint(cwd, "--prune-baseline").status).toBe(1);
  expect(JSON.parse(stored(cwd)).files).toEqual({ "contract.yaml": { AC302: ["drop"] } });
});

test("a partial run loses no entry, and a deleted file loses its own", () => {
  const cwd = baselined({
    "a/contract.yaml": contract(["drop"]),
    "b/contract.yaml": contract(["drop"]),
    "c/contract.yaml": contract(["drop"]),
  });
  const before = stored(cwd);
  writeFiles(cwd, {
    "a/contract.yaml": "a: [",
  });
  expect(lint(cwd, "a", "--update-baseline")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("AC001"),
  });
  expect(stored(cwd)).toBe(before);
  rmSync(join(cwd, "c"), { recursive: true });
  lint(cwd, "--prune-baseline");
  expect(Object.keys(JSON.parse(stored(cwd)).files)).toEqual(["a/contract.yaml", "b/contract.yaml"]);
});

test("a baseline saved on Windows opens, and one from a later release is refused untouched", () => {
  const cwd = baselined({ "contract.yaml": contract(["drop"]) });
  writeFiles(cwd, { "aclint.baseline.json": `\ufeff${stored(cwd).replaceAll("\n", "\r\n")}` });
  expect(lint(cwd).status).toBe(0);
  writeFiles(cwd, { "aclint.baseline.json": '{"version": 2, "entries": []}' });
  expect(lint(cwd, "--update-baseline")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("a later aclint"),
  });
  expect(stored(cwd)).toBe('{"version": 2, "entries": []}');
});

test("a baseline in another folder holds paths from there", () => {
  const cwd = project({ "contract.yaml": contract(["drop"]) });
  lint(cwd, "--baseline", "ci/known.json", "--update-baseline");
  expect(readFileSync(join(cwd, "ci/known.json"), "utf8")).toContain('"../contract.yaml"');
  expect([lint(cwd).status, lint(cwd, "--baseline", "ci/known.json").status]).toEqual([1, 0]);
});

test("a known schema error does not blind the rules that read its section", () => {
  const withPermissions = (...more) =>
    `${CLEAN}permissions:\n${["db.read", "db:write", ...more].map((one) => `  - ${one}\n`).join("")}`;
  const cwd = baselined({ "contract.yaml": withPermissions() });
  expect(lint(cwd).stdout).toContain("no new findings; 2 known findings");
  writeFiles(cwd, { "contract.yaml": withPermissions("files:all") });
  expect(lint(cwd)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^error\[AC110\][^]*checked: 1 error;/),
  });
});

test.each([
  ["a YAML file", "contract.yaml", (...contracts) => contracts.join("---\n")],
  [
    "code",
    "agent.js",
    (...contracts) => IMPORT + contracts.map((yaml) => `contract\`\n${yaml}\`;`).join("\n"),
  ],
])("a second contract in %s resurfaces nothing, and is excused nothing", (_, file, carry) => {
  const [first, second] = [contract(["drop", "purge"]), contract(["drop"]).replace("name: a", "name: b")];
  const cwd = baselined({ [file]: carry(first) });
  writeFiles(cwd, { [file]: carry(second, first) });
  const { findings } = JSON.parse(lint(cwd, "--format", "json").stdout);
  expect(findings.map(({ rule, line }) => [rule, line < 10])).toEqual([["AC302", true]]);

  lint(cwd, "--update-baseline");
  expect(JSON.parse(stored(cwd)).files[file]).toEqual({ AC302: ["b: drop", "drop", "purge"] });

  const both = baselined({ [file]: carry(first, second) });
  writeFiles(both, { [file]: carry(second) });
  expect(lint(both, "--prune-baseline").status).toBe(0);
  expect(JSON.parse(stored(both)).files[file]).toEqual({ AC302: ["b: drop"] });
});

test("a schema error that is turned down does not speak for a graver finding", () => {
  const cwd = project({
    "contract.yaml": `${CLEAN}permissions: [db.read, files:all]`,
    "aclint.config.yaml": "rules: {AC000: note}",
  });
  expect(aclint([], { cwd })).toMatchObject({ status: 1, stdout: expect.stringContaining("AC110") });
});
