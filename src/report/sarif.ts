import type { Log, ReportingDescriptor, Result } from "sarif";
import { worstFirst } from "../check/finding.js";
import type { RuleInfo } from "../check/rule.js";
import { HOMEPAGE, VERSION } from "../base/package.js";
import { printable } from "../base/text/escape.js";
import type { Annotation } from "./annotations.js";
import { asJson } from "./json.js";

/** Code scanning refuses an upload with more. */
const MAX_RESULTS = 25_000;

/** `failures` says what could not be checked, so that an incomplete run does not pass for a clean one. */
export function asSarif(
  rules: readonly RuleInfo[],
  annotations: readonly Annotation[],
  failures: readonly string[] = [],
): string {
  const indexes = new Map(rules.map(({ id }, index) => [id, index]));
  const cut = annotations.length - MAX_RESULTS;
  const kept = cut > 0 ? worstFirst(annotations).slice(0, MAX_RESULTS) : annotations;
  const notifications = [
    ...failures.map((failure) => ({ level: "error" as const, message: plain(failure) })),
    ...(cut > 0
      ? [{ level: "warning" as const, message: plain(`the ${cut} least severe results are left out`) }]
      : []),
  ];
  const log: Log = {
    $schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: {
          driver: {
            name: "aclint",
            semanticVersion: VERSION,
            informationUri: HOMEPAGE,
            rules: rules.map(descriptor),
          },
        },
        invocations: [
          { executionSuccessful: failures.length === 0, toolExecutionNotifications: notifications },
        ],
        columnKind: "utf16CodeUnits",
        results: kept.map((annotation) => result(annotation, indexes.get(annotation.rule))),
      },
    ],
  };
  return asJson(log);
}

function descriptor({ id, name, severity, summary, page, url }: RuleInfo): ReportingDescriptor {
  return {
    id,
    name,
    shortDescription: plain(summary),
    fullDescription: plain(summary),
    help: { ...plain(summary), markdown: page?.replace(/[{}]/g, "$&$&") },
    helpUri: url,
    defaultConfiguration: { level: severity },
  };
}

function result(annotation: Annotation, ruleIndex: number | undefined): Result {
  const { rule, severity, message, file, fingerprint } = annotation;
  const { line = 1, column = 1, endLine = line, endColumn = column } = annotation;
  const uri = Buffer.from(file).toString().split("/").map(encodeURIComponent).join("/");
  const region = { startLine: line, startColumn: column, endLine, endColumn };
  return {
    ruleId: rule,
    ruleIndex,
    level: severity,
    message: plain(message),
    locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
    // Not under `primaryLocationLineHash`, which the upload step computes and warns about if ours differs.
    partialFingerprints: fingerprint === undefined ? undefined : { "aclint/v1": fingerprint },
  };
}

/** In a SARIF message, braces are placeholders and `[text](target)` is a link. */
function plain(message: string): { text: string } {
  const text = printable(message).replace(/[{}]/g, "$&$&");
  return { text: text.includes("](") ? text.replace(/[\\[\]]/g, "\\$&") : text };
}
