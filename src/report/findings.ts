import { toFinding, worstFirst } from "../check/finding.js";
import type { RuleInfo } from "../check/rule.js";
import { type Annotation, withHelp } from "./annotations.js";
import { markdownTable, markdownText } from "./markdown.js";
import { type Run, tally } from "./result.js";

const ICONS = { error: "❌", warning: "⚠️", note: "ℹ️" };

/** `fromRoot` turns a finding's file into a path from the repository's root. */
export function findingsAsAnnotations({ findings }: Run, fromRoot: (file: string) => string): Annotation[] {
  return findings.map((found) => ({
    ...toFinding({ ...found, file: fromRoot(found.file) }),
    message: withHelp(found),
  }));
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
