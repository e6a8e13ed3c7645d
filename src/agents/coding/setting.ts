import { isList, isMap } from "../../base/data.js";
import { mapNode, type Node, type Span } from "../../base/source/node.js";
import { resolved } from "../data/nodes.js";
import { type Place, startOfFile } from "../place.js";

/** A value of a settings file, with its name and its place. What was not read from a file shares its parent's place. */
export class Setting {
  constructor(
    readonly value: unknown,
    /** The keys that lead to it, with dots between. */
    readonly name: string,
    /** Its key, or the value itself in a list. */
    readonly at: Place,
    private readonly node?: Node,
  ) {}

  static of(node: Node | undefined, file: string): Setting {
    return new Setting(node?.value, "", startOfFile(file), node);
  }

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** A scalar as text. Anything else is empty. */
  get text(): string {
    const { value } = this;
    return typeof value === "string" || typeof value === "number" || typeof value === "boolean"
      ? String(value)
      : "";
  }

  get(key: string): Setting {
    const entry = this.node?.entries?.get(key);
    const value = isMap(this.value) && Object.hasOwn(this.value, key) ? this.value[key] : undefined;
    const at = entry ? { file: this.at.file, span: entry.key } : this.at;
    return new Setting(value, this.name ? `${this.name}.${key}` : key, at, entry && resolved(entry.node));
  }

  below(path: readonly string[]): Setting {
    return path.reduce<Setting>((setting, key) => setting.get(key), this);
  }

  /** In the order that they are written, which an object does not keep for keys that are numbers. */
  get entries(): [string, Setting][] {
    const keys = this.node?.entries?.keys() ?? Object.keys(isMap(this.value) ? this.value : {});
    return Array.from(keys, (key) => [key, this.get(key)]);
  }

  /** People write a list of one as the item itself. */
  get items(): Setting[] {
    if (!isList(this.value)) return this.isSet ? [this] : [];
    return this.value.map((value, index) => {
      const node = this.node?.items?.[index];
      const at = node ? { file: this.at.file, span: node.span } : this.at;
      return new Setting(value, this.name, at, node && resolved(node));
    });
  }

  /** Another value in this one's place, such as the JSON that it holds as text. */
  with(value: unknown, name = this.name): Setting {
    return new Setting(value, name, this.at, value === this.value ? this.node : undefined);
  }

  /** A map of settings that keep their own places. */
  withEntries(entries: readonly (readonly [string, Setting])[]): Setting {
    const nodes = entries.map(
      ([key, { value, at }]) => [key, { key: at.span, node: { value, span: at.span } }] as const,
    );
    const node = mapNode(new Map(nodes), this.at.span);
    return new Setting(node.value, "", this.at, node);
  }

  placed(span: Span): Setting {
    return new Setting(this.value, this.name, { file: this.at.file, span });
  }

  /** The items, each split at the commas and spaces that stand outside brackets: `Read, Bash(git log:*)`. */
  get words(): Setting[] {
    return this.items.flatMap((item) =>
      item.text === "" ? item : splitOutsideBrackets(item.text).map((word) => item.with(word)),
    );
  }
}

function splitOutsideBrackets(text: string): string[] {
  const words: string[] = [];
  let word = "";
  let depth = 0;
  for (const character of text) {
    depth = Math.max(0, depth + Number(character === "(") - Number(character === ")"));
    if (depth > 0 || !/[\s,[\]"']/.test(character)) word += character;
    else {
      words.push(word);
      word = "";
    }
  }
  return [...words, word].filter(Boolean);
}
