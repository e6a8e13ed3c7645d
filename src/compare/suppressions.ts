import { groupByKeys } from "../base/group.js";
import { wordsOf } from "../contract/names.js";
import { suppressionsIn } from "../check/suppressions.js";
import { Lines } from "../base/source/lines.js";
import type { Source } from "../base/source/node.js";
import { isDay } from "../base/text/calendar.js";
import { quote, shorten } from "../base/text/escape.js";
import type { Change } from "./change.js";
import { named } from "./wording.js";

const FOREVER = "9999";

type Commented = Pick<Source, "text" | "comments">;

/** Each suppression that is new, lasts longer, or stands over something else than before. */
export function newSuppressions(file: string, before: readonly Commented[], after: Commented): Change[] {
  const old = groupByKeys(before.flatMap(identified).reverse(), ({ key }) => [key]);
  return identified(after).flatMap(({ key, rule, scope, until, reason, line }): Change[] => {
    const was = old.get(key)?.pop();
    if (was && (until ?? FOREVER) <= (was.until ?? FOREVER)) return [];
    const extent = `${scope === "file" ? "in the whole file" : "here"}${until ? ` until ${shorten(until)}` : ""}`;
    return [
      {
        file,
        direction: "unclear",
        kind: "suppression",
        subject: rule,
        message: `${named(rule)} is now suppressed ${extent}: ${quote(reason)}`,
        line,
      },
    ];
  });
}

/** Leaves out those with no reason, so that giving one a reason counts as a new suppression. */
function identified(source: Commented) {
  const lines = new Lines(source.text);
  return suppressionsIn(source, lines)
    .filter(({ reason }) => reason !== "")
    .map((suppression) => {
      const { rule, scope, nextLine, span, until } = suppression;
      const target = scope === "file" ? [] : wordsOf(shorten(lines.textOf(nextLine).trimStart(), 500));
      const dated = until === undefined || isDay(until);
      return {
        ...suppression,
        key: JSON.stringify([rule.toLowerCase(), scope, target, dated]),
        line: lines.lineAt(span.start),
      };
    });
}
