// The engine's third step: which diagnostics a person sees.
import { Lines } from "../base/source/lines.js";
import { quote } from "../base/text/escape.js";
import type { Catalogue } from "./catalogue.js";
import type { RuleSettings } from "./config.js";
import { type Diagnostic, excerptOf, reaches } from "./diagnostic.js";
import type { Examined } from "./examine.js";
import { needsSources, SCHEMA_RULE } from "./rule.js";
import type { RuleResults } from "./run-rules.js";
import { suppressionsIn, Suppressor } from "./suppressions.js";

export interface FilterOptions {
  readonly catalogue: Catalogue;
  /** A rule with no entry is as it is defined. */
  readonly settings?: RuleSettings;
  readonly now?: () => number;
}

/** Applies suppression comments and severities. The rules about the text run here, as they judge those comments. */
export function applySettings(
  { file, source }: Examined,
  results: RuleResults,
  options: FilterOptions,
): Diagnostic[] {
  const { catalogue, settings, now = Date.now } = options;
  const texts = new Map([...results.otherFiles, [file, { ...source, file }]]);
  const suppressors = new Map(
    Array.from(texts, ([name, text]) => [
      name,
      new Suppressor(suppressionsIn(text, new Lines(text.text)), catalogue, now, settings),
    ]),
  );
  const unsuppressed = results.diagnostics.filter(
    (one) => !suppressors.get(one.file)?.suppresses(one.rule, one.anchorLines),
  );

  // Code may hold the tools of a contract elsewhere, whose findings these comments then suppress.
  const elsewhere = source.script ? catalogue.rules.filter(needsSources).map(({ id }) => id) : [];
  const mayBeNeeded = new Set([...results.skipped, ...elsewhere]);
  const aboutText = [...texts].flatMap(([name, { text }]) => {
    const flawed = suppressors.get(name)?.flawed(mayBeNeeded) ?? [];
    // Another file's comments may be there for another contract, so none of them is called unused.
    const judged =
      name === file
        ? { faults: source.faults, suppressions: flawed }
        : { faults: [], suppressions: flawed.filter(({ flaw }) => flaw !== "unused") };
    const lines = new Lines(text);
    return catalogue.rules.flatMap((rule) =>
      Array.from(
        "checkText" in rule ? rule.checkText(judged) : [],
        ({ span, message, help, item = message }) => ({
          ...excerptOf(name, text, lines, span),
          ...{
            rule: rule.id,
            severity: rule.severity,
            message,
            help,
            path: "",
            related: [],
            anchorLines: [],
            item,
          },
        }),
      ),
    );
  });

  const all = [...unsuppressed, ...aboutText].flatMap((one): Diagnostic | [] => {
    const { severity = one.severity, lockedBy } = settings?.get(one.rule) ?? {};
    if (severity === "off") return [];
    if (lockedBy === undefined) return { ...one, severity };
    const help = [one.help, `${quote(lockedBy)} locks this rule`].filter(Boolean).join("; ");
    return { ...one, severity, help, isLocked: true };
  });
  // An alias can lead to one mistake twice.
  return distinct(all, (one) => `${String(one.contract?.index)} ${identityOf(one)}`);
}

/**
 * The last word on one file's diagnostics, in every host. A schema error speaks for the part that it breaks,
 * but only while it is shown and is as grave: a known typo must not hide a new wildcard beside it.
 * `isHidden` says what the host hides by its own means, such as a baseline. Those are still returned.
 */
export function withoutHeldBack(
  diagnostics: readonly Diagnostic[],
  isHidden: (diagnostic: Diagnostic) => boolean = () => false,
): Diagnostic[] {
  const shownErrors = new Map(
    diagnostics
      .filter((one) => one.rule === SCHEMA_RULE && !isHidden(one))
      .map((one) => [one.contract?.index, one]),
  );
  const kept = diagnostics.filter((one) => {
    const schemaError = one.isHeldBack ? shownErrors.get(one.contract?.index) : undefined;
    return !schemaError || !reaches(one.severity, schemaError);
  });
  // Two contracts can share a constant, and so a mistake.
  return distinct(kept, (one) => `${String(isHidden(one))} ${identityOf(one)}`).sort((a, b) =>
    a.file === b.file ? a.span.start - b.span.start : a.file < b.file ? -1 : 1,
  );
}

export const identityOf = ({ file, rule, span, message }: Diagnostic) =>
  `${rule} ${span.start} ${file} ${message}`;

function distinct(
  diagnostics: readonly Diagnostic[],
  keyOf: (diagnostic: Diagnostic) => string,
): Diagnostic[] {
  const seen = new Set<string>();
  return diagnostics.filter((one) => !seen.has(keyOf(one)) && seen.add(keyOf(one)));
}
