import type { TSESLint, TSESTree } from "@typescript-eslint/utils";
import { Policy } from "../../contract/policy.js";
import type { Contract } from "../../contract/model.js";
import { normalise } from "../../contract/names.js";
import { urlOf } from "../../base/package.js";
import { editFor } from "../../base/source/patch.js";
import { printable, quote } from "../../base/text/escape.js";
import { didYouMean, suggester } from "../../base/text/nearest.js";
import { isProgram } from "./adapter.js";
import { contractsOf, makerOf } from "./enforcers.js";
import { Evaluator } from "./literals.js";
import { type Ast, propertyName, unwrapped } from "./scope.js";
import { settingsOf } from "./settings.js";

const METHODS = new Set(["gate", "enforce", "decide"]);
const NOUNS = new Map<unknown, string>([
  ["permission", "permission"],
  ["read", "permission"],
  ["side_effect", "side effect"],
]);

/** The one rule that is about code, and so exists only in ESLint. */
export const undeclaredAction: TSESLint.RuleModule<"problem" | "suggestion"> = {
  meta: {
    type: "problem",
    docs: {
      description: "Code asks an enforcer for an action that its contract does not declare.",
      url: urlOf("docs/eslint.md#undeclared-action"),
    },
    hasSuggestions: true,
    schema: [],
    messages: { problem: "{{text}}", suggestion: "Change it to {{name}}" },
  },
  create(context) {
    if (!isProgram(context)) return {};
    const { sourceCode: code, cwd, filename } = context;
    const evaluator = new Evaluator(code, settingsOf(context.settings));
    const enforcers = new Map<Ast, { contract: Contract; policy: Policy }[]>();

    function enforcedBy(receiver: Ast) {
      const maker = makerOf(code, receiver);
      if (maker && !enforcers.has(maker)) {
        const contracts = contractsOf(maker, { code, evaluator, cwd, filename });
        enforcers.set(
          maker,
          contracts.map((contract) => ({ contract, policy: new Policy(contract) })),
        );
      }
      return (maker && enforcers.get(maker)) ?? [];
    }

    return {
      CallExpression({
        callee: written,
        arguments: [actionArgument, typeArgument],
      }: TSESTree.CallExpression) {
        const callee = unwrapped(written);
        if (
          callee.type !== "MemberExpression" ||
          !METHODS.has(propertyName(callee.property, callee.computed) ?? "")
        )
          return;
        const candidates = enforcedBy(callee.object);
        if (!actionArgument || candidates.length === 0) return;
        const node = evaluator.evaluate(actionArgument);
        const { value: action } = node;
        const type = typeArgument && evaluator.evaluate(typeArgument).value;
        const declaredAs = (one: unknown) =>
          candidates.some(({ policy }) => policy.declarationsOf(action, one).length > 0);
        const otherType = ["permission", "side_effect"].find(declaredAs);
        if (typeof action !== "string" || (NOUNS.has(type) ? declaredAs(type) : otherType)) return;

        const meant = otherType
          ? undefined
          : suggester(candidates.flatMap(({ contract }) => namesIn(contract, type)))(normalise(action));
        const help = otherType ? `it is declared with the type "${otherType}"` : didYouMean(meant);
        const complaint = `the contract declares no ${NOUNS.get(type) ?? "action"} ${quote(action)}, so this is always denied`;
        const edit = meant === undefined ? undefined : editFor(node, { path: [], set: meant }, code.text);
        context.report({
          node: actionArgument,
          messageId: "problem",
          data: { text: printable(help ? `${complaint}; ${help}` : complaint) },
          suggest: edit && [
            {
              messageId: "suggestion",
              data: { name: edit.text },
              fix: () => ({ range: [edit.span.start, edit.span.end], text: edit.text }),
            },
          ],
        });
      },
    };
  },
};

function namesIn({ permissions, sideEffects }: Contract, type: unknown): string[] {
  const declarations = [
    ...(type === "side_effect" ? [] : permissions.declared),
    ...(NOUNS.get(type) === "permission" ? [] : sideEffects.declared),
  ];
  return declarations.flatMap(({ name, shortName }) => (shortName ? [name, shortName] : [name]));
}
