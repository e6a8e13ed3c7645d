import { compileSchema } from "../base/schema/compile.js";
import { type Violation, violationsOf } from "../base/schema/violations.js";
import { Lines } from "../base/source/lines.js";
import { locate } from "../base/source/locate.js";
import type { Source } from "../base/source/node.js";
import type { Data, Path } from "../base/data.js";
import { quote } from "../base/text/escape.js";
import { NO_WRAPPERS, type Wrappers } from "../carriers/index.js";
import type { Catalogue } from "./catalogue.js";
import { readsTable, type Severity, SYNTAX_RULE, TABLE_RULE } from "./rule.js";
import { optionsSchema, versionFirst } from "./schemas.js";
import { CONFIG } from "./validators.generated.js";

export interface RuleSetting {
  readonly severity?: Severity | "off";
  readonly options?: Data;
  /** The configuration that locks the rule. Then nothing turns it down. */
  readonly lockedBy?: string;
}

/** By rule id. */
export type RuleSettings = ReadonlyMap<string, RuleSetting>;

/** Plain data. Its paths and patterns are relative to its file. */
export interface Config {
  readonly extends?: string;
  readonly include?: readonly string[];
  readonly ignore: readonly string[];
  readonly rules: RuleSettings;
  readonly overrides: readonly { readonly files: readonly string[]; readonly rules: RuleSettings }[];
  readonly schemas: readonly string[];
  readonly baseline?: string;
  readonly wrappers: Wrappers;
}

export const NO_CONFIG: Config = {
  ignore: [],
  rules: new Map(),
  overrides: [],
  schemas: [],
  wrappers: NO_WRAPPERS,
};

type WrittenSeverity = Severity | "off" | false;
type WrittenRules = Record<string, WrittenSeverity | { severity?: WrittenSeverity; options?: Data }>;
type WrittenConfig = Partial<Omit<Config, "rules" | "overrides" | "wrappers">> & {
  locked?: string[];
  wrappers?: Partial<Wrappers>;
  rules?: WrittenRules;
  overrides?: { files: string[]; rules: WrittenRules }[];
};

/** Throws the first mistake, as `file:line:column: what; help`. */
export async function parseConfig(source: Source, file: string, catalogue: Catalogue): Promise<Config> {
  const lines = new Lines(source.text);
  function refuse(offset: number, { message, help }: { message: string; help?: string }): never {
    const { line, column } = lines.positionAt(offset);
    throw new Error(`${file}:${line}:${column}: ${message}${help ? `; ${help}` : ""}`);
  }
  const [root, second] = source.documents;
  for (const fault of source.faults) refuse(fault.span.start, fault);
  if (second) refuse(second.span.start, { message: "a configuration is one document" });
  if (!root || root.value === null) return NO_CONFIG;
  const check = (violations: Omit<Violation, "item">[]) => {
    for (const violation of violations) refuse(locate(root, violation, source.text, lines).start, violation);
  };

  async function settingsOf(written: WrittenRules, at: Path) {
    const settings = new Map<string, RuleSetting>();
    for (const [name, value] of Object.entries(written)) {
      const complain = (message: string, help?: string) =>
        check([{ path: [...at, name], at: "key", message, help }]);
      if (catalogue.isUnknown(name)) complain(`there is no rule ${quote(name)}`, catalogue.adviceOn(name));
      const rule = catalogue.find(name);
      const id = rule?.id ?? name;
      const { severity, options } =
        typeof value === "object" ? value : { severity: value, options: undefined };
      if (settings.has(id)) complain(`${id} is set twice, by its id and by its name`);
      if (id === SYNTAX_RULE && severity !== "error")
        complain(`${id} is always an error: its file was not checked`);
      if (rule && options) {
        const violations = violationsOf(await compileSchema(optionsSchema(rule)), options, id);
        check(
          violations.map((violation) => ({
            ...violation,
            path: [...at, name, "options", ...violation.path],
          })),
        );
      }
      settings.set(id, { severity: severity === false ? "off" : severity, options });
    }
    return settings;
  }

  check(versionFirst(violationsOf(CONFIG, root.value, "the configuration")));
  const written = root.value as WrittenConfig;
  const rules = await settingsOf(written.rules ?? {}, ["rules"]);
  const lock = (id: string) => rules.set(id, { ...rules.get(id), lockedBy: file });
  for (const [index, name] of (written.locked ?? []).entries()) {
    if (catalogue.isUnknown(name))
      check([
        {
          path: ["locked", index],
          message: `there is no rule ${quote(name)}`,
          help: catalogue.adviceOn(name),
        },
      ]);
    const rule = catalogue.find(name);
    lock(rule?.id ?? name);
    // A malformed table, or a source that matches nothing, blinds such a rule. Only one rule reports those.
    if (rule && readsTable(rule)) lock(TABLE_RULE);
  }
  const overrides = [];
  for (const [index, override] of (written.overrides ?? []).entries()) {
    overrides.push({
      files: override.files,
      rules: await settingsOf(override.rules, ["overrides", index, "rules"]),
    });
  }
  return { ...NO_CONFIG, ...written, rules, overrides, wrappers: { ...NO_WRAPPERS, ...written.wrappers } };
}
