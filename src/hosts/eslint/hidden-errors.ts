// ESLint hides a report only after the rule has made it, and the engine must know beforehand whether a schema
// error will be shown. When in doubt it is taken for hidden, which at worst shows one finding more.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { TSESLint } from "@typescript-eslint/utils";
import { valueAt } from "../../base/data.js";
import type { Diagnostic } from "../../check/diagnostic.js";
import { relativeTo } from "../../repository/paths.js";

type Context = Pick<TSESLint.RuleContext<string, []>, "sourceCode" | "cwd" | "filename">;

const DIRECTIVE = /^\s*eslint-disable(-next-line|-line)?(?=\s|$)([^]*?)(?:\s--[^]*)?$/;

/** Whether `eslint-disable`, or ESLint's file of bulk suppressions, may hide a schema error. */
export function mayBeHidden({ span }: Diagnostic, context: Context): boolean {
  const { sourceCode } = context;
  // A JSON plugin's tree has no comments.
  const { comments = [] } = sourceCode.ast as Partial<typeof sourceCode.ast>;
  const lineOf = (offset: number) => sourceCode.getLocFromIndex(offset).line;
  const isDisabled = comments.some(({ value, range: [start, end] }) => {
    const [directive, scope, rules = ""] = DIRECTIVE.exec(value) ?? [];
    if (directive === undefined || (rules.trim() !== "" && !rules.includes("schema"))) return false;
    return scope ? lineOf(span.start) - lineOf(end) === (scope === "-line" ? 0 : 1) : start <= span.start;
  });
  return isDisabled || isSuppressedInBulk(context);
}

function isSuppressedInBulk({ cwd, filename }: Context): boolean {
  try {
    const suppressions: unknown = JSON.parse(readFileSync(resolve(cwd, "eslint-suppressions.json"), "utf8"));
    return valueAt(suppressions, [relativeTo(cwd, resolve(cwd, filename)), "aclint/schema"]) !== undefined;
  } catch {
    return false;
  }
}
