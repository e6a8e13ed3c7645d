// How settings lie over one another: an override over its file's rules, and a file over the one that it extends.
import type { Catalogue } from "./catalogue.js";
import type { Config, RuleSetting, RuleSettings } from "./config.js";
import { SEVERITIES } from "./rule.js";

/** From the strictest. */
export const STRICTNESS = [...SEVERITIES, "off"];

/** A later layer that gives only a severity keeps the earlier options. It can only raise a locked rule. */
export function layered(layers: readonly RuleSettings[]): RuleSettings {
  const merged = new Map<string, RuleSetting>();
  for (const [id, later] of layers.flatMap((layer) => [...layer])) {
    const earlier = merged.get(id) ?? {};
    const { severity = earlier.severity, options = earlier.options, lockedBy } = later;
    const isRaised = STRICTNESS.indexOf(severity ?? "off") <= STRICTNESS.indexOf(earlier.severity ?? "error");
    if (earlier.lockedBy === undefined) merged.set(id, { severity, options, lockedBy });
    else if (isRaised) merged.set(id, { ...earlier, severity });
  }
  return merged;
}

/** One configuration over another. Lists are joined, so that a file can add to its base and take nothing from it. */
export function extended(base: Config, own: Config, catalogue: Catalogue): Config {
  const rules = new Map(layered([base.rules, own.rules]));
  for (const [id, setting] of rules) {
    // A rule is locked at the severity that it has here, and a rule that is off at its own.
    const isUnset = setting.severity === undefined || setting.severity === "off";
    if (setting.lockedBy !== undefined && isUnset)
      rules.set(id, { ...setting, severity: catalogue.find(id)?.severity });
  }
  return {
    include: (base.include ?? own.include) && [...(base.include ?? []), ...(own.include ?? [])],
    ignore: [...base.ignore, ...own.ignore],
    rules,
    overrides: [
      ...base.overrides.map(({ files, rules }) => ({ files, rules: layered([rules, own.rules]) })),
      ...own.overrides,
    ],
    schemas: [...base.schemas, ...own.schemas],
    baseline: own.baseline ?? base.baseline,
    wrappers: {
      functions: [...base.wrappers.functions, ...own.wrappers.functions],
      tags: [...base.wrappers.tags, ...own.wrappers.tags],
    },
  };
}

export const lockedIn = ({ rules }: Config) =>
  [...rules].flatMap(([id, { lockedBy }]) => (lockedBy === undefined ? [] : id));
