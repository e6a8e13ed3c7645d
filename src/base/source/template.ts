import { type Node, type Source, type Span, UNKNOWN } from "./node.js";
import { parseYaml } from "./yaml.js";

/** A `${…}` in a template, and what it holds. */
export interface Substitution {
  readonly span: Span;
  readonly node: Node;
}

// The YAML parser sees a placeholder as long as each `${…}`, so that offsets hold and no substituted value
// is ever parsed. It is made of Unicode noncharacters, around one character that numbers it.
const [MARK, PADDING, FIRST_NUMBER] = ["\ufdd0", "\ufdd1", 0x3400];
const PLACEHOLDER = /\ufdd0([^])\ufdd1*/g;
/** The escapes that JavaScript forces on a template. Every other backslash is YAML's. */
const ESCAPE = /\\(?:\\|(`|\$(?=\{)))/g;

/** Parses the YAML that stands within `bounds` of `text`, however it is indented. */
export function parseTemplate(text: string, bounds: Span, substitutions: readonly Substitution[]): Source {
  const values: Node[] = [];
  const placeholder = (node: Node, length: number) =>
    (MARK + String.fromCharCode(FIRST_NUMBER + values.push(node) - 1)).padEnd(length, PADDING);
  const literal = (start: number, end: number) =>
    text
      .slice(start, end)
      .replaceAll(MARK, "\ufffd")
      .replace(ESCAPE, (escape, value?: string) =>
        value ? placeholder({ value, span: bounds }, 2) : escape,
      );
  const valueOf = (number: string) => values[number.charCodeAt(0) - FIRST_NUMBER];

  let body = "";
  let position = bounds.start;
  for (const { span, node } of substitutions) {
    body += literal(position, span.start) + placeholder(node, span.end - span.start);
    position = span.end;
  }
  body += literal(position, bounds.end);

  function substitute(scalar: string, span: Span, plain: boolean): Node | undefined {
    if (!scalar.includes(MARK)) return undefined;
    const found = Array.from(scalar.matchAll(PLACEHOLDER));
    const parts = found.map(([, number = ""]) => valueOf(number));
    if (plain && parts[0] && found[0]?.[0] === scalar)
      return { value: parts[0].value, span, target: parts[0] };
    const isUnknown = (part?: Node) =>
      part?.value === UNKNOWN || (part?.entries ?? part?.items) !== undefined;
    const text = scalar.replace(PLACEHOLDER, (_, number: string) =>
      isUnknown(valueOf(number)) ? MARK : String(valueOf(number)?.value),
    );
    if (!parts.some(isUnknown)) return { value: text, span };
    return { value: UNKNOWN, span, code: [text, ...parts.flatMap((part) => part?.code ?? [])] };
  }

  const yaml = withUniformMargin(body);
  return parseYaml(text, { yaml, shift: bounds.start - (yaml.length - body.length), bounds, substitute });
}

/**
 * YAML lets a whole document be indented, but only by spaces, and not its `---`. So the margin becomes
 * spaces, and a first line that starts at the backtick is given one too. Only that changes the length.
 */
function withUniformMargin(body: string): string {
  const [first = "", ...rest] = body.split("\n");
  const indents = rest.filter((line) => /^\s*[^\s#]/.test(line)).map((line) => line.search(/[^ \t]/));
  const margin = " ".repeat(indents.reduce((least, indent) => Math.min(least, indent), indents[0] ?? 0));
  const blank = (text: string) => " ".repeat(text.length);
  const lines = rest.map(
    (line) => line.slice(0, margin.length).replaceAll("\t", " ") + line.slice(margin.length),
  );
  const opening = margin.slice(Math.max(0, first.search(/[^ ]/))) + first;
  return [opening, ...lines]
    .join("\n")
    .replace(/^[ \t]+$/gm, blank)
    .replace(/^(\s*)---(?=\s)/, "$1   ");
}
