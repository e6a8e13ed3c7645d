import { Linter } from "eslint";
import tseslint from "typescript-eslint";
import { RULES } from "../../rules/index.js";
import aclint from "../../src/hosts/eslint/index.js";

export const IMPORT = 'import { contract, ContractEnforcer, defineContract } from "aclint/runtime";\n';

const CONFIG = [
  { files: ["**/*.ts"], languageOptions: { parser: tseslint.parser } },
  ...aclint.configs.strict,
];

/** Lints with ESLint itself, and adds each message's AC id. */
export function eslint(code, filename = "agent.js", config = [], cwd = undefined) {
  return new Linter({ cwd }).verify(code, [...CONFIG, ...config], filename).map((message) => {
    if (message.fatal) throw new Error(`${message.message}\n${code}`);
    return {
      ...message,
      id: RULES.find(({ name }) => message.ruleId === `aclint/${name}`)?.id ?? message.ruleId,
    };
  });
}

export const eslintFix = (code, filename = "agent.js") =>
  new Linter().verifyAndFix(code, CONFIG, filename).output;

export const applied = (code, { range: [start, end], text }) => code.slice(0, start) + text + code.slice(end);

export const asLiteral = (data) =>
  `${IMPORT}export default defineContract(${JSON.stringify(data, null, 2).replace(/^(\s*)"([a-z_]+)":/gim, "$1$2:")});\n`;

export const asTemplate = (yaml, margin = "  ") =>
  `${IMPORT}export default contract\`\n${yaml.replace(/^(?=.)/gm, margin)}\`;\n`;
