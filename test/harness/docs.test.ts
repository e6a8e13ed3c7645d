import { join } from "node:path";
import { expect, test } from "vitest";
import { createGuard } from "../../src/beacon/guard.js";
import { REASONS } from "../../src/beacon/reply.js";
import { CONTRACT_CLAIMS, LOADS } from "../../src/harness/contract-claims.js";
import { ENVELOPE_CLAIMS } from "../../src/harness/envelope-claims.js";
import { TOOL_CLAIMS } from "../../src/harness/tool-claims.js";
import { start, startListener } from "../support/beacon.js";
import { codeBlocks, pageOf, userProject } from "../support/docs.js";
import { project } from "../support/project.js";

const [BEACON, HARNESS] = ["docs/beacon.md", "docs/harness.md"].map(pageOf);
const blocksOf = (page, language) =>
  codeBlocks(page)
    .filter((block) => block.language === language)
    .map(({ code }) => code);

test("the Beacon page's trust file is valid", async () => {
  const trust = join(project({ "trust.json": blocksOf(BEACON, "json")[0] }), "trust.json");
  expect((await createGuard({ trust }).receive('{"kind":"a"}')).body.results[0].reason).toBe(
    "signature_missing",
  );
});

test("the commands of both pages succeed, on a free port", async () => {
  const cwd = userProject({
    "gate.mjs": blocksOf(HARNESS, "js")[0],
    "agents/billing/contract.yaml":
      "version: 1.1\nsystem: {name: a}\nside_effects: [pay]\napprovals: [{action: pay}]\n",
  });
  const lines = [BEACON, HARNESS].flatMap((page) => blocksOf(page, "sh").join("").trim().split("\n"));
  const argsOf = (line, port) => line.replace(/ +#.*/, "").replace("8402", port).split(" ").slice(1);
  const { port } = await startListener(argsOf(lines[0], 0), { cwd });
  for (const line of lines.slice(1)) {
    expect([line, (await start(argsOf(line, port), { cwd }).ended).status]).toEqual([line, 0]);
  }
});

test("the pages name every reason and every check", () => {
  expect(REASONS.filter((reason) => !BEACON.includes(`\`${reason}\``))).toEqual([]);
  expect(
    [...ENVELOPE_CLAIMS, LOADS, ...CONTRACT_CLAIMS, ...TOOL_CLAIMS].filter(
      ({ id }) => !HARNESS.includes(`\`${id}\``),
    ),
  ).toEqual([]);
});
