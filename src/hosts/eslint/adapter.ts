import type { TSESLint } from "@typescript-eslint/utils";
import { RULES } from "../../../rules/index.js";
import type { Data } from "../../base/data.js";
import { parseFile } from "../../base/source/parse.js";
import type { Edit, Patch } from "../../base/source/patch.js";
import { printable } from "../../base/text/escape.js";
import { CONTRACT_NAME, type ScriptSource } from "../../carriers/index.js";
import { mayHoldContract, readScript } from "../../carriers/javascript/script.js";
import { spanOf } from "../../carriers/javascript/syntax.js";
import { Catalogue } from "../../check/catalogue.js";
import type { RuleSetting } from "../../check/config.js";
import type { Diagnostic } from "../../check/diagnostic.js";
import { checkExamined } from "../../check/engine.js";
import { examine } from "../../check/examine.js";
import { withoutHeldBack } from "../../check/filter.js";
import { type AnyRule, SCHEMA_RULE } from "../../check/rule.js";
import { optionsSchema } from "../../check/schemas.js";
import { contractsLoadedBy } from "../../check/workspace/loaded-contracts.js";
import { withHelp } from "../../report/annotations.js";
import { WorkingTree } from "../../repository/working-tree.js";
import { mayBeHidden } from "./hidden-errors.js";
import { parser } from "./parser.js";
import { wrappersIn } from "./settings.js";

type Module = TSESLint.RuleModule<"problem" | "suggestion", [Data?]>;
type Context = Parameters<Module["create"]>[0];

/** One walk of one file. ESLint creates every rule before it walks, so the engine can run once for them all. */
interface Pass {
  readonly enabled: Map<AnyRule, RuleSetting>;
  diagnostics?: readonly Diagnostic[];
}

const passes = new WeakMap<object, Pass>();

export function toEslintRule(rule: AnyRule): Module {
  return {
    meta: {
      type: rule.severity === "note" ? "suggestion" : "problem",
      docs: { description: rule.summary, url: rule.url },
      fixable: "code",
      hasSuggestions: true,
      schema: rule.options ? [optionsSchema(rule) as never] : [],
      // The text is data, so that braces in a user's value are not taken for placeholders.
      messages: { problem: "{{text}}", suggestion: "{{text}}" },
    },
    create(context) {
      const { sourceCode } = context;
      const pass: Pass = passes.get(sourceCode) ?? { enabled: new Map() };
      passes.set(sourceCode, pass);
      pass.enabled.set(rule, { severity: rule.severity, options: context.options[0] });
      return {
        [`${sourceCode.ast.type}:exit`]() {
          passes.delete(sourceCode);
          pass.diagnostics ??= lint(context, pass.enabled);
          for (const one of pass.diagnostics)
            if (one.rule === rule.id) context.report(descriptorOf(one, context));
        },
      };
    },
  };
}

function sourceOf({ sourceCode, filename, languageOptions, settings }: Context): ScriptSource | undefined {
  const { text } = sourceCode;
  if (languageOptions.parser === (parser as unknown) || CONTRACT_NAME.test(filename))
    return parseFile(text, filename);
  // Other plugins bring other languages, and some call their root a Program too.
  if (!("getScope" in sourceCode) || /\.(ya?ml|json[c5]?|toml)$/i.test(filename)) return undefined;
  const wrappers = wrappersIn(settings);
  if (!mayHoldContract(wrappers)(text)) return undefined;
  const comments = sourceCode
    .getAllComments()
    .map((comment) => ({ text: comment.value, span: spanOf(comment) }));
  return readScript(text, sourceCode.ast, comments, wrappers);
}

function lint(context: Context, enabled: Pass["enabled"]): Diagnostic[] {
  const source = sourceOf(context);
  if (!source) return [];
  const catalogue = new Catalogue([...new Set([...RULES, ...enabled.keys()])]);
  const settings = new Map(
    catalogue.rules.map((rule) => [rule.id, enabled.get(rule) ?? ({ severity: "off" } as const)]),
  );
  const contractsAt = contractsLoadedBy(context.filename, context.cwd, new WorkingTree());
  const { diagnostics } = checkExamined(examine(context.filename, source, { contractsAt }), {
    catalogue,
    settings,
  });
  const hidden = new Set(diagnostics.filter((one) => one.rule === SCHEMA_RULE && mayBeHidden(one, context)));
  return withoutHeldBack(diagnostics, (one) => hidden.has(one));
}

function descriptorOf(report: Diagnostic, { sourceCode }: Context): Parameters<Context["report"]>[0] {
  const { span, fix, suggestion } = report;
  const fixer =
    ({ span: { start, end }, text }: Edit) =>
    () => ({ range: [start, end] as const, text });
  return {
    loc: { start: sourceCode.getLocFromIndex(span.start), end: sourceCode.getLocFromIndex(span.end) },
    messageId: "problem",
    data: { text: printable(withHelp(report)) },
    fix: fix && fixer(fix),
    suggest: suggestion && [
      {
        messageId: "suggestion",
        data: { text: printable(titleOf(suggestion.patch)) },
        fix: fixer(suggestion.edit),
      },
    ],
  };
}

function titleOf(patch: Patch): string {
  if ("renameTo" in patch) return `Rename it to ${JSON.stringify(patch.renameTo)}`;
  return "set" in patch ? `Change it to ${JSON.stringify(patch.set)}` : "Remove it";
}
