import type { TextRule } from "../../src/check/rule.js";
import type { Judged } from "../../src/check/suppression.js";
import { quote } from "../../src/base/text/escape.js";
import page from "./README.md";

const FORM = "write: aclint-disable-next-line AC201 until 2027-01-31 -- the reason (the date is optional)";

function complaintAbout({ flaw, rule, until = "", advice }: Judged): [message: string, help?: string] {
  switch (flaw) {
    case "scope":
      return [
        "this is neither aclint-disable-next-line nor aclint-disable-file, so it suppresses nothing",
        FORM,
      ];
    case "no-rule":
      return ["this suppression names no rule, so it suppresses nothing", FORM];
    case "no-reason":
      return ['this suppression gives no reason after "--", so it suppresses nothing', FORM];
    case "bad-date":
      return [`${quote(until)} is not a date, so this suppresses nothing`, FORM];
    case "unknown-rule":
      return [`there is no rule ${quote(rule)} to suppress`, advice];
    case "unsuppressible":
      return [`${quote(rule)} cannot be suppressed`, "remove the comment"];
    case "locked":
      return [
        `${quote(rule)} is locked, so this suppresses nothing`,
        "fix the finding, and remove the comment",
      ];
    case "expired":
      return [`this suppression of ${quote(rule)} ended on ${until}`, "fix the finding, or set a later date"];
    case "unused":
      return [
        `there is no finding of ${quote(rule)} here to suppress`,
        "remove the comment, or move it to just above the finding",
      ];
  }
}

export default {
  id: "AC005",
  name: "bad-suppression",
  severity: "warning",
  summary: "A suppression is malformed, has expired, or has nothing to suppress.",
  page,

  *checkText({ suppressions }) {
    for (const suppression of suppressions) {
      const [message, help] = complaintAbout(suppression);
      yield { span: suppression.span, message, help, item: `${suppression.flaw} ${suppression.rule}` };
    }
  },
} satisfies TextRule;
