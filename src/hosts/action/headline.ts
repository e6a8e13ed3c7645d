import { count } from "../../base/text/phrases.js";
import { markdownText } from "../../report/markdown.js";
import type { Stage } from "./stage.js";

/** The top of the summary: whether the step passed, and what to do next. */
export function headline(stages: readonly Stage[]): string {
  const failures = stages.flatMap((stage) => stage.failures ?? []);
  const verdicts = stages.flatMap(({ verdict }) => verdict ?? []);
  const [failure] = failures;
  const others =
    failures.length > 1 ? `, and ${count(failures.length - 1, "more problem")} under "Not checked"` : "";
  const steps = [
    ...(failure === undefined
      ? []
      : [`Mend what kept aclint from checking everything: ${failure}${others}.`]),
    ...stages.flatMap(({ advice }) => advice ?? []),
  ];
  const reasons = [
    ...(failure === undefined ? [] : ["not everything could be checked"]),
    ...verdicts.map((verdict) => verdict.replace(/;.*/s, "")),
  ];
  const title =
    reasons.length > 0
      ? `❌ aclint failed: ${markdownText(reasons.join("; "))}`
      : steps.length > 0
        ? "⚠️ aclint passed, with something to review"
        : "✅ aclint passed";
  const body =
    steps.length > 0 ? steps.map((step) => `- ${markdownText(step)}`).join("\n") : "There is nothing to do.";
  return `# ${title}\n\n${body}`;
}
