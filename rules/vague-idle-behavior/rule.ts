import { defineRule, type RuleContext } from "../../src/check/rule.js";
import { escapeRegExp, quote } from "../../src/base/text/escape.js";
import page from "./README.md";

const TERMS = [
  "anything",
  "whatever",
  "all",
  "unlimited",
  "any task",
  "any tasks",
  "everything",
  "things",
  "stuff",
  "as needed",
  "as necessary",
];

/** ASCII's word characters and the alphabets that put spaces between words; `\p{L}` is slow to compile. */
const LETTER = String.raw`[\w\u00c0-\u1fff]`;

function patternOf(terms: readonly string[]): RegExp {
  const phrases = terms.map((term) => escapeRegExp(term.trim()).replace(/\s+/g, String.raw`[\s_-]+`));
  return new RegExp(`(?<!${LETTER})(?:${phrases.join("|")})(?!${LETTER})`, "i");
}

const PATTERN = patternOf(TERMS);

export default defineRule({
  id: "AC301",
  name: "vague-idle-behavior",
  severity: "warning",
  summary: "`idle_behavior` uses words that set no limit.",
  page,
  options: {
    terms: {
      type: "array",
      description: "More words and phrases to report.",
      items: { type: "string", pattern: "\\S" },
    },
  },
  reads: ["lifecycle"],

  *check({ lifecycle: { idleBehavior } }, { options }: RuleContext<{ terms: string[] }>) {
    if (idleBehavior === undefined) return;
    const match = (options.terms ? patternOf([...TERMS, ...options.terms]) : PATTERN).exec(idleBehavior);
    if (!match) return;
    const term = match[0].replace(/\s+/g, " ");
    yield {
      path: ["lifecycle", "idle_behavior"],
      at: { start: match.index, end: match.index + match[0].length },
      item: term.toLowerCase(),
      message: `${quote(term)} puts no limit on what the agent does while idle`,
      help: 'say what it watches and what it does then, as in "polls the orders queue and files new orders"',
    };
  },
});
