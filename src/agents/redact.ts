// A secret may stand anywhere in a command line or a URL. So a part is shown only if it is plainly something else.
import { quote } from "../base/text/escape.js";

const HIDDEN = "(hidden)";
const OPTION = /^(?:-[a-z]|--[a-z][a-z-]*)$/i;
const PATH = /^(?:[/~]|\.\.?(?:[/\\]|$)|[a-z]:[/\\])/i;
const PACKAGE = /^@[a-z][\w.-]*\/[a-z]|^mcp-(?:server-|remote)/;
const PROGRAM = /^(?:npx|uvx|uv|node|python3?|docker|bunx?|deno|bash|sh|cmd)$/;
export const NAMES_A_SECRET = /key|token|secret|pass|pwd|auth|cred|bearer|^-[pkt]$/i;

/** Made of short words and numbers, as names are. A random string mixes them, or runs on. */
const isWordy = (text: string) =>
  text.split(/[/\\:._~@ -]/).every((part) => /^(?:[A-Z]?[a-z]{0,20}\d?|[A-Z]|\d{1,4})$/.test(part));

/** Each word of a command line, quoted if it is an option, a path or a package, and otherwise hidden. */
export function shownWords(words: readonly string[]): string[] {
  return words.map((word, index) => {
    const previous = words[index - 1] ?? "";
    if (previous.startsWith("-") && !previous.includes("=") && NAMES_A_SECRET.test(previous)) return HIDDEN;
    const isPlain = [OPTION, PATH, PACKAGE, PROGRAM].some((pattern) => pattern.test(word));
    return isPlain && isWordy(word) ? quote(word) : HIDDEN;
  });
}

/** The last two labels of a URL's host. Its user, path, query and subdomains can all be secret. */
export function shownHost(url: string | undefined): string | undefined {
  const host = url !== undefined && URL.canParse(url) ? new URL(url).hostname : "";
  const domain = /^[\d.]+$/.test(host) ? host : host.split(".").slice(-2).join(".");
  return domain !== "" && isWordy(domain) ? quote(domain) : undefined;
}

const MAX_RULE_WORDS = 5;
/** The signs of a pattern, the joints of camelCase, and short names with a number, such as `e2e` and `i18n`. */
const NOT_OF_A_NAME =
  /\\[a-z](?![a-z])|[*(){}[\],^$|+?]|(?<=[a-z]{2}|[A-Z][a-z])(?=[A-Z][a-z])|\b[a-z]\d\d?[a-z]\b/g;

/** A rule's leading words, for as long as they are plainly a program, a subcommand, a path, a host or an option. */
export function shownRule(rule: string): string {
  const words = rule
    .trim()
    .replace(/^(?:[A-Z_]{1,30}=[^\s"'`]* +)+/, (variables) => variables.replace(/=\S*/g, "=…"))
    .split(/\s+/);
  const end = words.findIndex((word, index) => {
    const previous = words[index - 1] ?? "";
    const isSecret =
      (NAMES_A_SECRET.test(previous) && !previous.endsWith("=…") && words[0] !== "mkdir") ||
      /^(?:echo|printf|export|-[aHu]|--user|--header|--data|--body)$/.test(previous) ||
      (word.startsWith("-") && !/^(?:-[a-z]{1,2}|--[a-z-]*):?\*?$/i.test(word)) ||
      /:.*@/.test(word) ||
      (/:(?!\*)\S/.test(word) && NAMES_A_SECRET.test(word.replace(/:.*/s, "")));
    const isPlain = isWordy(word.replace(NOT_OF_A_NAME, " "));
    return index === MAX_RULE_WORDS || !(word === "*" || /^[A-Z_]+=…$/.test(word) || (isPlain && !isSecret));
  });
  return end < 0 ? words.join(" ") : [...words.slice(0, end), "…"].join(" ");
}
