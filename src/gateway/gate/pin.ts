import { isDeepStrictEqual } from "node:util";
import { type Data, isList, isMap, valueAt } from "../../base/data.js";
import { groupByKeys } from "../../base/group.js";
import { quote } from "../../base/text/escape.js";
import { readJson } from "../protocol/json.js";

/** The tool definitions that were reviewed. */
export class Pin {
  readonly #saved: ReadonlyMap<string, Data[]>;
  readonly #reported = new Set<string>();

  /**
   * `json` is what `aclint mcp list` printed, or a `tools/list` response, or a bare list of tools.
   * @throws if it is none of those.
   */
  constructor(
    json: string,
    private readonly log: (message: string) => void,
  ) {
    const { value, ambiguity } = readJson(json);
    if (ambiguity) throw new Error(ambiguity);
    const tools = valueAt(value, ["result", "tools"]) ?? valueAt(value, ["tools"]) ?? value;
    if (!isList(tools) || !tools.every(isTool))
      throw new Error("it is not a list of tools from aclint mcp list");
    this.#saved = groupByKeys(tools, ({ name }) => [name]);
  }

  /** Whether this is the definition that was saved. It says once on the log why a tool's is not. */
  matches(tool: unknown): boolean {
    if (!isTool(tool)) return false;
    const changes = (this.#saved.get(tool.name) ?? []).map((saved) => changedFields(saved, tool));
    if (changes.some((fields) => fields.length === 0)) return true;
    if (!this.#reported.has(tool.name)) {
      this.#reported.add(tool.name);
      const why = changes[0]
        ? `differs from the pinned one in ${changes[0].map(quote).join(", ")}`
        : "is not pinned";
      this.log(`the tool ${quote(tool.name)} is hidden: its definition ${why}`);
    }
    return false;
  }
}

const isTool = (tool: unknown): tool is Data & { name: string } =>
  isMap(tool) && typeof tool.name === "string";

function changedFields(saved: Data, offered: Data): string[] {
  // The modern era has no `execution`, and a list that was saved in one era must serve in the other.
  const isCompared = (key: string) => key !== "execution" || (key in saved && key in offered);
  return Object.keys({ ...saved, ...offered }).filter(
    (key) => isCompared(key) && !isDeepStrictEqual(saved[key], offered[key]),
  );
}
