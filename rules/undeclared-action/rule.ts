import { quote } from "../../src/base/text/escape.js";
import { didYouMean, suggester } from "../../src/base/text/nearest.js";
import type { CallRule } from "../../src/check/rule.js";
import type { Contract } from "../../src/contract/model.js";
import { normalise } from "../../src/contract/names.js";
import { Policy } from "../../src/contract/policy.js";
import page from "./README.md";

const NOUNS = new Map<unknown, string>([
  ["permission", "permission"],
  ["read", "permission"],
  ["side_effect", "side effect"],
]);

/** A file may make many calls on one enforcer. */
const policies = new WeakMap<Contract, Policy>();

function policyOf(contract: Contract): Policy {
  const policy = policies.get(contract) ?? new Policy(contract);
  policies.set(contract, policy);
  return policy;
}

function namesIn({ permissions, sideEffects }: Contract, type: unknown): string[] {
  const declarations = [
    ...(type === "side_effect" ? [] : permissions.declared),
    ...(NOUNS.get(type) === "permission" ? [] : sideEffects.declared),
  ];
  return declarations.flatMap(({ name, shortName }) => (shortName ? [name, shortName] : [name]));
}

export default {
  id: "AC906",
  name: "undeclared-action",
  severity: "error",
  summary: "Code asks an enforcer for an action that its contract does not declare.",
  page,

  *checkCall({ action: { value: action }, type, contracts }) {
    const isDeclaredAs = (one: unknown) =>
      contracts.some((contract) => policyOf(contract).declarationsOf(action, one).length > 0);
    const otherType = ["permission", "side_effect"].find(isDeclaredAs);
    if (typeof action !== "string" || (NOUNS.has(type) ? isDeclaredAs(type) : otherType)) return;

    const names = contracts.flatMap((contract) => namesIn(contract, type));
    const meant = otherType ? undefined : suggester(names)(normalise(action));
    yield {
      path: [],
      message: `the contract declares no ${NOUNS.get(type) ?? "action"} ${quote(action)}, so this is always denied`,
      help: otherType ? `it is declared with the type "${otherType}"` : didYouMean(meant),
      item: normalise(action),
      suggestion: meant === undefined ? undefined : { path: [], set: meant },
    };
  },
} satisfies CallRule;
