import { unusedApprovals } from "../../src/contract/coverage.js";
import type { Declarations } from "../../src/contract/model.js";
import { defineRule } from "../../src/check/rule.js";
import type { Path } from "../../src/base/data.js";
import page from "./README.md";

interface Unmatchable {
  readonly name: string;
  readonly path: Path;
}

function unmatchable({ declared, inert }: Declarations): Unmatchable[] {
  const entries = [
    ...declared.filter(({ sentence }) => sentence),
    ...inert.map(({ resource = "", path }) => ({ name: resource, path })),
  ];
  return entries.sort((a, b) => Number(a.path[1]) - Number(b.path[1]));
}

function* report(noun: string, verb: string, example: string, entries: readonly Unmatchable[]) {
  const [first] = entries;
  if (!first) return;
  const [subject, effect] =
    entries.length === 1
      ? [`this ${noun}`, `it ${verb}s`]
      : [`this ${noun}, or ${entries.length - 1} more like it`, `they ${verb}`];
  yield {
    path: first.path,
    item: `${noun}s: ${entries
      .map(({ name }) => name)
      .sort()
      .join("; ")}`,
    message: `no request can match ${subject}, so at run time ${effect} nothing`,
    help: `name the action, as in "${example}", and keep the prose in a comment`,
  };
}

export default defineRule({
  id: "AC113",
  name: "unenforceable-declaration",
  severity: "note",
  summary: "Permissions, side effects or approvals are written so that no request can match them.",
  page,
  reads: ["permissions", "sideEffects", "approvals"],

  *check(contract) {
    const { permissions, sideEffects } = contract;
    const unmatched = unusedApprovals(contract).filter(({ sentence, action }) => sentence || action === "");
    yield* report("permission", "grant", "github: issues:read", unmatchable(permissions));
    yield* report("side effect", "allow", "github:comment", unmatchable(sideEffects));
    yield* report(
      "approval",
      "guard",
      "github:merge",
      unmatched.map(({ action, path }) => ({ name: action, path })),
    );
  },
});
