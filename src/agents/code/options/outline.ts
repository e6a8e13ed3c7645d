/** A function or a class without its layout, comments, types and local names. */
import { hash } from "node:crypto";
import { childrenOf, declaredBy, type Node } from "../ir.js";

export interface Outline {
  readonly digest: string;
  /** What it takes from outside, as a name and the members that are read from it: `config.limit`. */
  readonly uses: readonly (readonly string[])[];
}

const SELF = /^(?:this|self|cls)$/;

function localsOf(root: Node): Set<string> {
  const locals = new Set<string>();
  const pending = [root];
  for (const node of pending) {
    const targets =
      node.op === "function"
        ? [...node.code().parameters, node.code().otherKeywords]
        : node.op === "loop" || (node.op === "assign" && node.scope !== "outer")
          ? [node.target]
          : [];
    for (const target of targets) for (const { name } of target ? declaredBy(target) : []) locals.add(name);
    for (const child of childrenOf(node)) pending.push(child);
  }
  return locals;
}

function pathOf(node: Node): string[] | undefined {
  if (node.op === "name") return [node.name];
  const object = node.op === "member" && node.key.op === "literal" ? pathOf(node.object) : undefined;
  return object && node.op === "member" && node.key.op === "literal"
    ? [...object, String(node.key.value)]
    : undefined;
}

const numberOf = (numbers: Map<string, number>, key: string) =>
  numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;

const outlines = new WeakMap<Node, Outline>();

export function outlineOf(root: Node): Outline {
  const known = outlines.get(root);
  if (known) return known;
  const locals = localsOf(root);
  const [localNumbers, useNumbers] = [new Map<string, number>(), new Map<string, number>()];
  const words: (string | number | boolean)[] = [];

  function write(node: Node): void {
    const path = pathOf(node) ?? [];
    const [name, ...members] = path;
    if (name !== undefined) {
      const isLocal = locals.has(name) && !SELF.test(name);
      words.push(
        ...(isLocal
          ? ["local", numberOf(localNumbers, name), ...members]
          : ["use", numberOf(useNumbers, JSON.stringify(path))]),
      );
      return;
    }
    // A string that stands alone in a body is a docstring.
    const children = childrenOf(node).filter((child) => node.op !== "function" || child.op !== "literal");
    // Braces around one statement are only layout.
    const isGrouping = (node.op === "block" || node.op === "sequence") && children.length === 1;
    const detail =
      node.op === "literal"
        ? node.value
        : node.op === "import"
          ? node.specifier
          : "operator" in node && node.operator;
    if (!isGrouping) words.push(node.op, detail ?? "", children.length);
    children.forEach(write);
  }
  write(root);
  const outline = {
    digest: hash("sha256", JSON.stringify(words), "base64"),
    uses: Array.from(useNumbers.keys(), (path) => JSON.parse(path) as string[]),
  };
  outlines.set(root, outline);
  return outline;
}

/** Equal for two pieces of code that do the same with things of the same names. */
export function digestOf(root: Node): string {
  const { digest, uses } = outlineOf(root);
  return `${digest}${JSON.stringify(uses)}`;
}
