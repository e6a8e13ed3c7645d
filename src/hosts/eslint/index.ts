import type { ESLint, Linter } from "eslint";
import { RULES } from "../../../rules/index.js";
import { type AgentRule, type AnyRule, needsSources, readsAgents, type Rule } from "../../check/rule.js";
import { VERSION } from "../../base/package.js";
import { toEslintRule } from "./adapter.js";
import { parser } from "./parser.js";

export interface Plugin extends ESLint.Plugin {
  configs: { recommended: Linter.Config[]; strict: Linter.Config[] };
  /** Opens a file as a contract, whatever it is called. */
  parser: Linter.Parser;
}

const PRESETS = {
  recommended: { error: "error", warning: "warn", note: "off" },
  strict: { error: "error", warning: "error", note: "error" },
} as const;

/** ESLint's patterns mind letter case; the CLI's search does not. */
const CONTRACT_FILES = ["**/{,*.}[cC][oO][nN][tT][rR][aA][cC][tT].{[yY]{,[aA]}[mM][lL],[jJ][sS][oO][nN]}"];

function pluginOf(namespace: string, all: readonly AnyRule[]): Plugin {
  // ESLint reads one file at a time.
  const rules = all.filter((rule) => !needsSources(rule) && !readsAgents(rule));
  const plugin = {
    meta: { name: namespace, namespace, version: VERSION },
    rules: Object.fromEntries(
      rules.map((rule): [string, object] => [rule.name, toEslintRule(rule)]),
    ) as ESLint.Plugin["rules"],
    parser,
  };
  const preset = (name: keyof typeof PRESETS): Linter.Config[] => [
    {
      name: `${namespace}/${name}`,
      plugins: { [namespace]: plugin },
      rules: Object.fromEntries(
        rules.map((rule) => [`${namespace}/${rule.name}`, PRESETS[name][rule.severity]]),
      ),
    },
    { name: `${namespace}/contract-files`, files: CONTRACT_FILES, languageOptions: { parser } },
  ];
  return Object.assign(plugin, { configs: { recommended: preset("recommended"), strict: preset("strict") } });
}

/**
 * A plugin of a team's own rules, which checks the same carriers as ours: `acme/has-owner`. It leaves out
 * those that read agents.
 *
 * @example
 * export default [...aclint.configs.recommended, ...createPlugin("acme", [hasOwner]).configs.recommended];
 */
export function createPlugin(namespace: string, rules: readonly (Rule | AgentRule)[]): Plugin {
  return pluginOf(namespace, rules);
}

/**
 * The ESLint plugin, with every rule that needs only one file.
 *
 * @example
 * import aclint from "aclint/eslint";
 * export default [...aclint.configs.recommended];
 */
const aclint: Plugin = pluginOf("aclint", RULES);

export default aclint;
