// Users' text reaches terminals and CI logs, and both treat some character sequences as commands.
// The patterns with Unicode properties are slow to build, so they are built on use.

/** Controls, line separators and invisible formatting, apart from the joiner that emoji need. */
const unprintable = () => /(?!\u200d)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
/** The bracket of `##[`, which the Actions runner obeys anywhere in a line. */
const logCommandBracket = () => /\[(?<=#[\u200d\p{M}]*#[\u200d\p{M}]*\[)/gu;
/** Most text: visible ASCII with no `#`, that starts with neither a space nor a colon. */
const PLAIN = /^(?![ :])[ -"$-~]*$/;
const MAX_QUOTED_LENGTH = 120;

/** Makes text inert, for one line of a terminal or a log. Every character keeps its column. */
export function printable(text: string): string {
  if (PLAIN.test(text)) return text;
  return text
    .replace(unprintable(), (character) => (character === "\t" ? " " : "\ufffd".repeat(character.length)))
    .replace(logCommandBracket(), "\u27e6")
    .replace(/^([\s\u200d]*):(?=\u200d*:)/, "$1\u2236");
}

/** Makes JSON text inert without changing what it parses to. */
export function printableJson(json: string): string {
  const escape = (text: string) =>
    text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return json
    .replace(unprintable(), (character) => (character === "\n" ? character : escape(character)))
    .replace(logCommandBracket(), escape);
}

/** Shortens text for a message, on a whole character. */
export function shorten(text: string, length = MAX_QUOTED_LENGTH): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** A user's value as messages show it: in double quotes, on one line, and short. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text));
}

/** `RegExp.escape`, until Node 24 is the oldest supported. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
