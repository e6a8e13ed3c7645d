/** Lowers a JSON file that code imports, such as a list of schemas. */
import { type Node as JsonNode, parseTree } from "jsonc-parser";
import { assign, group, literal, member, named, type Node, type Script, UNREADABLE } from "../ir.js";

function lower(node: JsonNode | undefined): Node {
  const span = { start: node?.offset ?? 0, end: (node?.offset ?? 0) + (node?.length ?? 0) };
  const children = node?.children ?? [];
  if (!node || node.type === "null") return group("either", span);
  if (node.type === "array") return group("list", span, children.map(lower));
  if (node.type !== "object") return literal(span, node.value as string | number | boolean);
  const entries = children.map(({ children: [key, value] = [] }) => ({
    key: lower(key),
    value: lower(value),
  }));
  return { op: "record", ...span, entries };
}

export function lowerJson(text: string): Script {
  const tree = parseTree(text);
  if (!tree) return UNREADABLE;
  const value = lower(tree);
  return {
    body: [assign(member(value, named(value, "module"), "exports"), value, "outer")],
    comments: () => [],
  };
}
