import { cpSync, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ESLint } from "eslint";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { RULES } from "../rules/index.js";
import { ACTION } from "./support/action.js";
import { CLEAN, findings } from "./support/contracts.js";
import { codeBlocks, follow, pageOf, userProject } from "./support/docs.js";
import { aclint, project, ROOT } from "./support/project.js";
import { NO_REDIS, startRedis } from "./support/redis.js";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
  ...RULES.map(({ name }) => `rules/${name}/README.md`),
];
const blocksOf = (file, ...languages) =>
  codeBlocks(pageOf(file)).filter(({ language }) => languages.length === 0 || languages.includes(language));
const needsRedis = ({ code }) => code.includes("REDIS_URL");

test.each(["docs/cli.md", "docs/diff.md", "docs/contracts.md", "docs/rules.md", "docs/beacon.md"])(
  "the examples in %s do what they say",
  (page) => {
    expect(blocksOf(page, "console", "js")).not.toEqual([]);
    for (const block of blocksOf(page, "console", "js")) {
      const cwd = userProject();
      cpSync(join(ROOT, "fixtures/examples"), join(cwd, "fixtures/examples"), { recursive: true });
      follow([block], { cwd });
    }
  },
);

const runnable = (page) => blocksOf(page).filter((block) => !needsRedis(block) && block.language !== "text");

test.each(["docs/tools.md", "docs/coding-agents.md", "docs/enforcer.md"])(
  "the examples in %s do what they say, in order",
  (page) => {
    follow(runnable(page));
  },
);

test.each(["docs/approvals.md", "docs/audit.md"])(
  "the examples in %s do what they say, in order, with the enforcer's contract",
  (page) => {
    follow([...blocksOf("docs/enforcer.md", "yaml"), ...runnable(page)]);
  },
);

test.skipIf(NO_REDIS)("the Redis example does what it says", async () => {
  follow(blocksOf("docs/approvals.md").filter(needsRedis), { env: { REDIS_URL: (await startRedis()).url } });
});

test("the example contract, configuration and suppressions lint clean", () => {
  expect(findings(blocksOf("docs/contracts.md", "yaml")[0].code)).toEqual([]);
  const [config, suppressed] = blocksOf("docs/cli.md", "yaml").map(({ code }) => code);
  expect(findings(suppressed)).toEqual([]);
  const cwd = project({
    "aclint.config.yaml": config,
    "team.schema.json": "{}",
    "agents/contract.yaml": CLEAN,
  });
  expect(aclint([], { cwd })).toMatchObject({ status: 0, stderr: "" });
});

test("the ESLint configuration underlines a contract", async () => {
  const cwd = userProject({
    "eslint.config.mjs": blocksOf("docs/cli.md", "js")[0].code,
    "contract.yaml": `${CLEAN}aprovals: []`,
  });
  const [{ messages }] = await new ESLint({ cwd }).lintFiles("contract.yaml");
  expect(messages).toMatchObject([{ ruleId: "aclint/misspelled-key" }]);
});

test("the workflows use only inputs that exist, and the Action's page lists them all", () => {
  const workflows = ["README.md", "docs/tutorial.md", "docs/action.md"]
    .flatMap((page) => blocksOf(page, "yaml"))
    .map(({ code }) => parse(code));
  const steps = workflows
    .flatMap(({ jobs }) => jobs.aclint.steps)
    .filter(({ uses }) => uses.startsWith("aclint/"));
  expect(steps).toHaveLength(3);
  expect(Object.keys(ACTION.inputs)).toEqual(
    expect.arrayContaining(steps.flatMap((step) => Object.keys(step.with ?? {}))),
  );
  expect(
    Object.keys({ ...ACTION.inputs, ...ACTION.outputs }).filter(
      (name) => !pageOf("docs/action.md").includes(`\`${name}\``),
    ),
  ).toEqual([]);
});

test("the README's workflow can upload in a private repository, from the default branch but not a merge queue", () => {
  const { on, permissions, jobs } = parse(
    blocksOf("README.md", "yaml").find(({ code }) => code.includes("upload-sarif")).code,
  );
  expect(permissions).toEqual({ contents: "read", actions: "read", "security-events": "write" });
  expect(on.push).toEqual({ branches: ["main"] });
  expect(jobs.aclint.steps.at(-1).if).toContain("github.event_name != 'merge_group'");
});

test("the rules' page has each rule as it is defined, and the tested example", () => {
  const page = pageOf("docs/rules.md");
  const rows = page.match(/^\| AC.*/gm).map((row) => row.replace(/ +/g, " "));
  expect(rows).toEqual(
    RULES.map(
      ({ id, name, severity, summary }) =>
        `| ${id} | [${name}](../rules/${name}/README.md) | ${severity} | ${summary} |`,
    ),
  );
  for (const rule of ["has-owner", "no-unheld-shell"])
    expect(page).toContain(pageOf(`examples/team-rule/${rule}.js`));
});

test("the README's table lists every page", () => {
  const table = pageOf("README.md").split("\n## Manual\n")[1];
  expect(PAGES.filter((page) => page.startsWith("docs/") && !table.includes(`(${page})`))).toEqual([]);
});

test.each(PAGES)("each link in %s leads to a file, a heading, or a test of that title", (page) => {
  const anchorsOf = (file) =>
    pageOf(file)
      .match(/^#+ .*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/^#+ |[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
  const broken = Array.from(pageOf(page).matchAll(/\[([^\]]+)\]\((?!https:)([^)#]*)#?([^)]*)\)/g)).filter(
    ([, text, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      if (!existsSync(join(ROOT, file))) return true;
      return file.endsWith(".test.ts")
        ? !pageOf(file).includes(text)
        : anchor && !anchorsOf(file).includes(anchor);
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
