import type { Lines } from "../base/source/lines.js";
import type { Comment, Source } from "../base/source/node.js";
import { isDay } from "../base/text/calendar.js";
import type { Catalogue } from "./catalogue.js";
import type { RuleSettings } from "./config.js";
import type { Flaw, Judged, Suppression } from "./suppression.js";

const DIRECTIVE = /^[\s#*]*aclint-disable-?(\S*)([^]*)/i;

export const hasSuppressions = (comments: readonly Comment[]) =>
  comments.some(({ text }) => DIRECTIVE.test(text));

export function suppressionsIn(
  { text, comments }: Pick<Source, "text" | "comments">,
  lines: Lines,
): Suppression[] {
  if (!hasSuppressions(comments)) return [];
  const nextText = /\S|$/g;
  const codeAfter = new Map<number, number>();
  return comments
    .toSorted((a, b) => b.span.start - a.span.start)
    .flatMap((comment) => {
      nextText.lastIndex = comment.span.end;
      const next = nextText.exec(text)?.index ?? text.length;
      const code = codeAfter.get(next) ?? next;
      codeAfter.set(comment.span.start, code);
      return parse(comment, lines.lineAt(code)).reverse();
    })
    .reverse();
}

function parse({ text, span }: Comment, nextLine: number): Suppression[] {
  const [, scope, rest] = DIRECTIVE.exec(text) ?? [];
  if (scope === undefined || rest === undefined) return [];
  const [head = "", ...reason] = rest.split(/(?<=\s)--/);
  const words = head.split(/[\s,]+/).filter(Boolean);
  const untilAt = words.findIndex((word) => word.toLowerCase() === "until");
  const until = untilAt < 0 ? undefined : words.splice(untilAt).slice(1).join(" ");
  const terms = { scope: scope.toLowerCase(), until, reason: reason.join("--").trim(), span, nextLine };
  // Without its `--`, a reason would be taken for a list of rules, and one mistake reported many times.
  const rules = terms.reason ? words : words.slice(0, 1);
  return (rules.length > 0 ? rules : [""]).map((rule) => ({ ...terms, rule }));
}

/** Applies the suppressions of one text, and remembers which of them were needed. */
export class Suppressor {
  readonly #flawed: Judged[] = [];
  readonly #active = new Map<string, { readonly id: string; readonly group: Suppression[]; used: boolean }>();

  constructor(
    suppressions: readonly Suppression[],
    catalogue: Catalogue,
    now: () => number,
    settings?: RuleSettings,
  ) {
    for (const suppression of suppressions) {
      const id = catalogue.find(suppression.rule)?.id;
      const isLocked = id !== undefined && settings?.get(id)?.lockedBy !== undefined;
      const flaw = isLocked ? "locked" : flawOf(suppression, catalogue, now());
      if (flaw) {
        const advice = flaw === "unknown-rule" ? catalogue.adviceOn(suppression.rule) : undefined;
        this.#flawed.push({ ...suppression, flaw, advice });
      } else if (id) {
        const key = `${id} ${suppression.scope === "file" ? "file" : suppression.nextLine}`;
        const active = this.#active.get(key) ?? { id, group: [], used: false };
        active.group.push(suppression);
        this.#active.set(key, active);
      }
    }
  }

  suppresses(id: string, lines: readonly number[]): boolean {
    const matches = ["file", ...lines].flatMap((where) => this.#active.get(`${id} ${where}`) ?? []);
    for (const match of matches) match.used = true;
    return matches.length > 0;
  }

  /** A suppression of a rule that could not run may be needed, so it is not called unused. */
  flawed(skipped: ReadonlySet<string>): Judged[] {
    const unused = [...this.#active.values()].filter(({ id, used }) => !used && !skipped.has(id));
    return [
      ...this.#flawed,
      ...unused.flatMap(({ group }) => group.map((one) => ({ ...one, flaw: "unused" as const }))),
    ];
  }
}

function flawOf(
  { scope, rule, until, reason }: Suppression,
  catalogue: Catalogue,
  now: number,
): Flaw | undefined {
  if (scope !== "next-line" && scope !== "file") return "scope";
  if (!rule) return "no-rule";
  if (!reason) return "no-reason";
  if (catalogue.isUnknown(rule)) return "unknown-rule";
  const found = catalogue.find(rule);
  if (found && "checkText" in found) return "unsuppressible";
  if (until === undefined) return undefined;
  if (!isDay(until)) return "bad-date";
  return until < new Date(now).toISOString().slice(0, 10) ? "expired" : undefined;
}
