import { worstFirst } from "../check/diagnostic.js";
import { toFinding } from "../check/finding.js";
import type { RuleInfo } from "../check/rule.js";
import { type Annotation, withHelp } from "./annotations.js";
import { markdownTable, markdownText } from "./markdown.js";
import { type Run, tally } from "./result.js";

const ICONS = { error: "❌", warning: "⚠️", note: "ℹ️" };

/** `fromRoot` turns a finding's file into a path from the repository's root. */
export function findingsAsAnnotations({ findings }: Run, fromRoot: (file: string) => string): Annotation[] {
  const moved = <Place extends { file: string }>(place: Place) => ({ ...place, file: fromRoot(place.file) });
  return findings.map((one) => toFinding({ ...moved(one), related: one.related.map(moved) }));
}

export function findingsAsMarkdown(run: Run, rules: readonly RuleInfo[]): string {
  const urls = new Map(rules.map(({ id, url }) => [id, url]));
  const table = markdownTable(
    ["Severity", "Where", "Rule", "Finding"],
    worstFirst(run.findings),
    (finding) => {
      const url = urls.get(finding.rule);
      return [
        `${ICONS[finding.severity]} ${finding.severity}`,
        markdownText(`${finding.file}:${finding.line}`),
        url ? `[${finding.rule}](${url})` : markdownText(finding.rule),
        markdownText(withHelp(finding)),
      ];
    },
  );
  return ["## Findings", `${tally(run)}.`, ...(run.findings.length > 0 ? [table] : [])].join("\n\n");
}
