// Adds to a list or a map in a text, by insertion alone. A YAML library's writer would change other bytes.
import { type Data, isList, isMap, type Path } from "../data.js";
import { printableJson } from "../text/escape.js";
import { reach } from "./locate.js";
import type { Node, Span } from "./node.js";
import type { Edit } from "./patch.js";
import { yamlScalar } from "./scalars.js";

/** More items for the list at a path, or more entries for the map. What the path lacks is made. */
export interface Addition {
  readonly path: Path;
  readonly more: readonly unknown[] | Data;
}

/** The data as it should be after the addition. */
export function withAddition(data: unknown, { path, more }: Addition): unknown {
  const [step, ...rest] = path;
  if (step === undefined)
    return isList(more) ? [...(isList(data) ? data : []), ...more] : { ...(data as Data), ...more };
  return {
    ...(data as Data),
    [step]: withAddition((data as Data | null | undefined)?.[step], { path: rest, more }),
  };
}

/** The insertions that should make an addition. Aliases and odd layouts can defeat them, so read the result back. */
export function insertionsFor(root: Node, addition: Addition, text: string, isYaml: boolean): Edit[] {
  const { path, more } = addition;
  const { node, entry, exact } = reach(root, path);
  if (!exact) {
    const outer = { path: path.slice(0, -1), more: { [String(path.at(-1))]: more } };
    return insertionsFor(root, outer, text, isYaml);
  }
  const writer = new Writer(text, isYaml);
  const members: Span[] =
    node.items?.map(({ span }) => span) ??
    Array.from(node.entries?.values() ?? [], ({ key, node: { span } }) => ({
      start: key.start,
      end: span.end,
    }));
  const opening = /^(?:[&!]\S*\s+)*[[{]/.exec(text.slice(node.span.start, node.span.end))?.[0];
  if (opening) return writer.intoBrackets(node.span.start + opening.length, members.at(-1), more);

  // The members that `<<` brings are written elsewhere.
  const [first] = members.filter(({ start }) => start >= node.span.start);
  const dash = first && node.items && text.lastIndexOf("-", first.start - 1);
  const indent = first ? writer.indentAt(dash ?? first.start) : `${writer.indentAt(entry?.key.start ?? 0)}  `;
  return writer.belowLineAt(Math.max(node.span.end, entry?.key.end ?? 0), writer.block(more, indent));
}

const insertion = (at: number, text: string): Edit => ({ span: { start: at, end: at }, text });

class Writer {
  readonly #lineBreak: string;

  constructor(
    private readonly text: string,
    private readonly isYaml: boolean,
  ) {
    this.#lineBreak = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  }

  /** The white space that the line of an offset starts with. */
  indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.#lineBefore(offset))?.[0] ?? "";
  }

  /** After any comment on the line where a value ends, which belongs to that value. */
  belowLineAt(end: number, lines: readonly string[]): Edit[] {
    const last = this.text.slice(0, end).trimEnd().length;
    const lineEnd = last + this.text.slice(last).search(/[\r\n]|$/);
    return [insertion(lineEnd, lines.map((line) => this.#lineBreak + line).join(""))];
  }

  intoBrackets(inside: number, last: Span | undefined, more: Addition["more"]): Edit[] {
    const members = this.#members(more);
    if (!last) return [insertion(inside, isList(more) ? members.join(", ") : ` ${members.join(", ")} `)];
    const [, comma] = /^[ \t]*(,?)[ \t]*(?:(?:#|\/\/).*)?[\r\n]/.exec(this.text.slice(last.end)) ?? [];
    const hasOwnLine = comma !== undefined && this.#lineBefore(last.start).trim() === "";
    if (!hasOwnLine) return [insertion(last.end, members.map((member) => `, ${member}`).join(""))];
    const indent = this.indentAt(last.start);
    const lines = members.map(
      (member, index) => indent + member + (index < members.length - 1 ? "," : comma),
    );
    return [insertion(last.end, comma ? "" : ","), ...this.belowLineAt(last.end, lines)];
  }

  block(value: Addition["more"], indent: string): string[] {
    // `- action: pay` is how people write a map of one key.
    const item = (one: unknown) =>
      isMap(one) && Object.keys(one).length === 1 ? this.#members(one).join() : this.#inline(one);
    if (isList(value)) return value.map((one) => `${indent}- ${item(one)}`);
    return Object.entries(value).flatMap(([key, inner]) =>
      isList(inner) || isMap(inner)
        ? [`${indent}${this.#inline(key)}:`, ...this.block(inner, `${indent}  `)]
        : `${indent}${this.#inline(key)}: ${this.#inline(inner)}`,
    );
  }

  #members(value: Addition["more"]): string[] {
    return isList(value)
      ? value.map((item) => this.#inline(item))
      : Object.entries(value).map(([key, inner]) => `${this.#inline(key)}: ${this.#inline(inner)}`);
  }

  #inline(value: unknown): string {
    if (isList(value)) return `[${this.#members(value).join(", ")}]`;
    if (isMap(value)) return `{ ${this.#members(value).join(", ")} }`;
    return this.isYaml && typeof value === "string"
      ? yamlScalar(value)
      : printableJson(JSON.stringify(value));
  }

  #lineBefore(offset: number): string {
    const lineStart =
      Math.max(this.text.lastIndexOf("\n", offset - 1), this.text.lastIndexOf("\r", offset - 1)) + 1;
    return this.text.slice(lineStart, offset);
  }
}
