import type { TSESLint } from "@typescript-eslint/utils";
import { RULES } from "../../../rules/index.js";
import { CONTRACT_NAME } from "../../contract/file-names.js";
import { Catalogue } from "../../check/catalogue.js";
import { lintSource, type Report, type Setting } from "../../check/engine.js";
import type { AnyRule } from "../../check/rule.js";
import { optionsSchema } from "../../check/schemas.js";
import { withHelp } from "../../report/annotations.js";
import type { Source } from "../../base/source/node.js";
import { parseFile } from "../../base/source/parse.js";
import type { Edit, Patch } from "../../base/source/patch.js";
import type { Data } from "../../base/data.js";
import { printable } from "../../base/text/escape.js";
import { contractsIn } from "./embedded.js";
import { parser } from "./parser.js";
import { settingsOf } from "./settings.js";

type Module = TSESLint.RuleModule<"problem" | "suggestion", [Data?]>;
type Context = Parameters<Module["create"]>[0];

/** One walk of one file. ESLint creates every rule before it walks, so the engine can run once for them all. */
interface Pass {
  readonly enabled: Map<AnyRule, Setting>;
  readonly embedded: boolean;
  readonly source: () => Source;
  reports?: readonly Report[];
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
      const { pass, listeners } = join(context);
      if (!pass) return {};
      pass.enabled.set(rule, { severity: rule.severity, options: context.options[0] });
      return {
        ...listeners,
        [`${sourceCode.ast.type}:exit`]() {
          passes.delete(sourceCode);
          pass.reports ??= run(pass);
          for (const report of pass.reports)
            if (report.rule === rule) context.report(descriptorOf(report, context));
        },
      };
    },
  };
}

/** The first rule to meet a file starts its pass, and listens on behalf of all. */
function join(context: Context): { pass?: Pass; listeners?: object } {
  const { sourceCode, filename } = context;
  const started = passes.get(sourceCode);
  if (started) return { pass: started };
  const start = (embedded: boolean, source: () => Source) => {
    const pass = { enabled: new Map(), embedded, source };
    passes.set(sourceCode, pass);
    return pass;
  };
  if (context.languageOptions.parser === (parser as unknown) || CONTRACT_NAME.test(filename)) {
    return { pass: start(false, () => parseFile(sourceCode.text, filename)) };
  }
  if (!isProgram(context)) return {};
  const { listeners, source } = contractsIn(sourceCode, settingsOf(context.settings));
  return { pass: start(true, source), listeners };
}

/** Other plugins bring other languages, and some call their root a Program too. */
export function isProgram({ sourceCode, filename }: Pick<Context, "sourceCode" | "filename">): boolean {
  return "getScope" in sourceCode && !/\.(ya?ml|json[c5]?|toml)$/i.test(filename);
}

function run({ enabled, embedded, source }: Pass): readonly Report[] {
  const catalogue = new Catalogue([...new Set([...RULES, ...enabled.keys()])]);
  const settings = new Map(
    catalogue.rules.map((rule) => [rule.id, enabled.get(rule) ?? ({ severity: "off" } as const)]),
  );
  return lintSource(source(), { catalogue, settings, embedded }).reports;
}

function descriptorOf(report: Report, { sourceCode }: Context): Parameters<Context["report"]>[0] {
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
