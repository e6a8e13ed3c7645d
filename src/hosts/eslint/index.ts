import type { ESLint, Linter } from "eslint";
import { RULES } from "../../../rules/index.js";
import type { AnyRule, Rule, Severity } from "../../check/rule.js";
import { VERSION } from "../../base/package.js";
import { toEslintRule } from "./adapter.js";
import { parser } from "./parser.js";
import { undeclaredAction } from "./undeclared-action.js";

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

interface Member {
  readonly name: string;
  readonly severity: Severity;
  readonly module: object;
}

const memberOf = (rule: AnyRule): Member => ({ ...rule, module: toEslintRule(rule) });

function pluginOf(namespace: string, members: readonly Member[]): Plugin {
  const plugin = {
    meta: { name: namespace, namespace, version: VERSION },
    rules: Object.fromEntries(members.map(({ name, module }) => [name, module])) as ESLint.Plugin["rules"],
    parser,
  };
  const preset = (name: keyof typeof PRESETS): Linter.Config[] => [
    {
      name: `${namespace}/${name}`,
      plugins: { [namespace]: plugin },
      rules: Object.fromEntries(
        members.map((member) => [`${namespace}/${member.name}`, PRESETS[name][member.severity]]),
      ),
    },
    { name: `${namespace}/contract-files`, files: CONTRACT_FILES, languageOptions: { parser } },
  ];
  return Object.assign(plugin, { configs: { recommended: preset("recommended"), strict: preset("strict") } });
}

/** A plugin of a team's own rules, which checks the same carriers as ours: `acme/has-owner`. */
export function createPlugin(namespace: string, rules: readonly Rule[]): Plugin {
  return pluginOf(namespace, rules.map(memberOf));
}

const aclint: Plugin = pluginOf("aclint", [
  ...RULES.map(memberOf),
  { name: "undeclared-action", severity: "error", module: undeclaredAction },
]);

export default aclint;
