import { type Data, isMap, valueAt } from "../../base/data.js";
import { canonicalTool } from "../../base/schema/canonical.js";
import type { Node } from "../../base/source/node.js";
import { classify } from "../effect.js";
import { type Inventory, OPEN_KEYWORDS, type Tool } from "../model.js";
import { childOf, childrenOf, descendants, optionsOf, textAt } from "./nodes.js";

/** Deep enough for `[{ "result": { "tools": […] } }]`, which is a saved page of replies. */
const MAX_DEPTH = 2;

const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters"];

/** Reads a saved `tools/list` result, or a list or a map of function schemas that code loads and sends to a model. */
export function toolsInList(top: Node, file: string): Inventory {
  const holders = descendants(top, MAX_DEPTH).filter((node) => childOf(node, "tools"));
  const entries = [top, ...holders.map((holder) => childOf(holder, "tools"))].flatMap(childrenOf);
  const tools = entries.flatMap((entry) => toolOf(entry, file) ?? []);
  const cursor = childOf(
    holders.findLast((holder) => childOf(holder, "tools")?.items),
    "nextCursor",
  );
  const reason = "the saved list has more pages; save all of them with aclint mcp list";
  const isCut = tools.length > 0 && typeof cursor?.value === "string";
  return { agents: [], tools, open: isCut ? [{ file, span: cursor.span, reason, key: "more pages" }] : [] };
}

function toolOf(entry: Node, file: string): Tool | undefined {
  // { "name": "peek", "inputSchema": {} }
  const isMcp = childOf(entry, "inputSchema") !== undefined;
  // { "name": "peek", "input_schema": {} }, or { "type": "function", "function": { "name": "peek" } }
  const isRaw = childOf(entry, "input_schema") !== undefined || textAt(entry, "type") === "function";
  const fields = isMcp ? entry : (childOf(entry, "function") ?? entry);
  const written = childOf(fields, "name");
  // A Solidity ABI also has entries of the type "function".
  if (typeof written?.value !== "string" || !(isMcp || (isRaw && !childOf(entry, "inputs"))))
    return undefined;

  const hint = (name: string) => {
    const value = valueAt(entry.value, ["annotations", name]);
    return typeof value === "boolean" ? value : undefined;
  };
  const name = written.value;
  const hints = { readOnly: hint("readOnlyHint"), destructive: hint("destructiveHint") };
  return {
    name,
    file,
    span: written.span,
    framework: isMcp ? "mcp" : "raw",
    argumentNames: argumentNamesIn(SCHEMA_KEYS.map((key) => childOf(fields, key)?.value).find(isMap)),
    ...classify({ name, description: textAt(fields, "description"), hints }),
    ...(isMcp && isMap(entry.value) && { options: optionsOf(canonicalTool(entry.value)) }),
  };
}

function argumentNamesIn(schema: Data = {}): string[] | undefined {
  const { properties, additionalProperties = false } = schema;
  const isOpen = additionalProperties !== false || OPEN_KEYWORDS.some((keyword) => keyword in schema);
  return isMap(properties) && !isOpen ? Object.keys(properties) : undefined;
}
