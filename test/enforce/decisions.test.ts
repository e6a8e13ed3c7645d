import fc from "fast-check";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { ContractEnforcer } from "../../src/enforce/index.js";
import { ROOT } from "../support/project.js";
import { agent } from "./agent.js";

const TABLES = join(ROOT, "fixtures/decisions");

describe.each(readdirSync(TABLES))("%s", (name) => {
  for (const { title, mode, contract, steps } of parse(readFileSync(join(TABLES, name), "utf8"))) {
    test(title, async () => {
      const enforcer = ContractEnforcer.from({ version: 1.2, system: { name: "t" }, ...contract }, { mode });
      const observed = structuredClone(steps);
      for (const step of observed) {
        if (step[1] === "approve") await enforcer.approve(step[0], step[2]);
        else step[2] = (await enforcer.decide(step[0], step[1], step[3])).decision;
      }
      expect(observed).toEqual(steps);
    });
  }
});

describe("respelling", () => {
  const name = fc.constantFrom("github:merge", "merge");
  const sameName = fc
    .tuple(name, fc.infiniteStream(fc.boolean()), fc.constantFrom(":", ".", " : ", ".\t"), fc.nat(2))
    .map(([text, upper, colon, padding]) => {
      const cased = text.replace(/\w/g, (letter) => (upper.next().value ? letter.toUpperCase() : letter));
      return " ".repeat(padding) + cased.replace(":", colon);
    });
  const insertion = fc.oneof(
    fc.constantFrom("", "_", "-", ":", "*", "/", "\0", "\u200b", "\u0301", "\u0435", "github:", ":comment"),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const anyName = fc
    .tuple(sameName, fc.nat(12), fc.nat(7), insertion)
    .map(([text, at, cut, inserted]) => text.slice(0, at) + inserted + text.slice(at + cut));
  const type = fc.constantFrom("side_effect", "permission", "read", "Side_Effect");
  const onlyMerge = { side_effects: [{ type: "merge", resource: "github" }], approvals: ["github:merge"] };

  test("no respelling of a held action is allowed", async () => {
    const { ask } = agent(onlyMerge);
    const gainsNothing = fc.asyncProperty(anyName, type, async (action, type) => {
      expect(await ask(action, {}, type)).not.toBe("ALLOWED");
    });
    await fc.assert(gainsNothing, { numRuns: 2000 });
  });

  test("one grant is exactly one call, among any spellings", async () => {
    const requests = fc.array(fc.oneof(sameName, anyName), { maxLength: 8 });
    const once = fc.asyncProperty(sameName, requests, sameName, async (approved, others, last) => {
      const { enforcer, ask } = agent(onlyMerge);
      await enforcer.approve(approved);
      const decisions = await Promise.all([...others, last].map((action) => ask(action)));
      expect(decisions.filter((decision) => decision === "ALLOWED")).toHaveLength(1);
    });
    await fc.assert(once, { numRuns: 200 });
  });
});
