import type { Node } from "../ir.js";

/** The last name in an expression: `db` in `this.db`, and `getDb` in `getDb()`. */
export function nameAt(node: Node): string {
  if (node.op === "name") return node.name;
  if (node.op === "call") return nameAt(node.callee);
  return node.op === "member" && node.key.op === "literal" ? String(node.key.value) : "";
}
