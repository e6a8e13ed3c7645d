import { dotted, type Path, pointer } from "../../src/base/data.js";
import { quote, shorten } from "../../src/base/text/escape.js";
import { defineRule } from "../../src/check/rule.js";
import { seemsToInherit } from "../../src/contract/control-words.js";
import { isMisspelt } from "../../src/contract/ignored-keys.js";
import page from "./README.md";

/** What the format offers in place of an invented key, by the section that holds it. */
const ALTERNATIVES = new Map<unknown, string>([
  ["permissions", "a permission is granted whole; to limit its arguments, use a tool's allow_if"],
  ["side_effects", "to limit side effects, use guardrails.budgets, a constraint or an approval"],
  ["approvals", "an approval takes action, required, approver and condition"],
  ["approval_points", "an approval takes action, required, approver and condition"],
  ["constraints", "a constraint takes maximum, minimum and allowed"],
]);
const GENERAL = "what is not declared is denied, and limits go under constraints, approvals or guardrails";

/** These take no unknown key, so one there is an error already. */
const isClosed = ([section, key]: Path) =>
  key !== undefined && (section === "lifecycle" || section === "guardrails");

export default defineRule({
  id: "AC712",
  name: "ignored-control",
  severity: "warning",
  summary: "A key looks like a control, but the enforcer ignores it.",
  page,
  // With no known version the document may be anything, and its keys mean nothing to us.
  reads: ["version", "ignoredKeys"],

  *check({ ignoredKeys }, { written: { violations } }) {
    const reported = new Set(violations.filter(({ at }) => at === "key").map(({ path }) => pointer(path)));
    for (const { key, path } of ignoredKeys.filter((ignored) => !isMisspelt(ignored))) {
      if (isClosed(path) || reported.has(pointer(path))) continue;
      if (seemsToInherit(key, path.slice(0, -1))) {
        yield {
          path,
          at: "key",
          message: `${quote(key)} does nothing: a contract takes no permissions, approvals or limits from another`,
          help: `write them in this contract. If something else merges the two, call it ${quote(`x-${key}`)}`,
        };
        continue;
      }
      const place = path.length > 1 ? ` in ${shorten(dotted(path.slice(0, -1)))}` : "";
      yield {
        path,
        at: "key",
        message: `${quote(key)}${place} looks like a control, but the enforcer does not read it, so it limits nothing`,
        help: `${ALTERNATIVES.get(path[0]) ?? GENERAL}. If something else enforces it, call it ${quote(`x-${key}`)}`,
      };
    }
  },
});
