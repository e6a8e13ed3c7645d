import { isDeepStrictEqual } from "node:util";
import { type Data, isList, isMap, valueAt } from "../../base/data.js";
import { groupByKeys } from "../../base/group.js";
import { quote } from "../../base/text/escape.js";
import { readJson } from "../protocol/json.js";
import type { Response } from "../protocol/message.js";
import { toolsOn } from "./listing.js";

/** Which tools a server offers unchanged, as of one listing. */
interface Survey {
  readonly unchanged: ReadonlySet<unknown>;
  readonly staleAt: number;
}

/** The tool definitions that were reviewed, and whether the server still has them. */
export class Pin {
  readonly #saved: ReadonlyMap<string, Data[]>;
  readonly #reported = new Set<string>();
  #survey: Survey | undefined;
  #fetching: Promise<Survey> | undefined;

  /**
   * `json` is what `aclint mcp list` printed, or a `tools/list` response, or a bare list of tools.
   * @throws if it is none of those.
   */
  constructor(
    json: string,
    private readonly log: (message: string) => void,
  ) {
    const { value, ambiguity } = readJson(json.replaceAll("\r", " "));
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

  /** Whether the server offers the tool as it was saved, or nothing if the server must be asked. */
  knownToMatch(name: string): boolean | undefined {
    const survey = this.#survey;
    return survey && performance.now() < survey.staleAt ? survey.unchanged.has(name) : undefined;
  }

  /** Asks the server, since a client may call a tool that it has never listed. Waiting calls share one listing. */
  async check(name: string, fetchPages: () => Promise<Response[]>, isBound: (tool: unknown) => boolean) {
    const fetching = (this.#fetching ??= fetchPages().then((pages) => this.#surveyOf(pages, isBound)));
    try {
      const survey = await fetching;
      if (this.#fetching === fetching) this.#survey = survey;
      return survey.unchanged.has(name);
    } finally {
      if (this.#fetching === fetching) this.#fetching = undefined;
    }
  }

  /** For when the server's tools may have changed. */
  forget(): void {
    this.#survey = this.#fetching = undefined;
  }

  #surveyOf(pages: readonly Response[], isBound: (tool: unknown) => boolean): Survey {
    const tools = pages.flatMap(toolsOn).filter(isTool).filter(isBound);
    const unchanged = new Set(tools.map(({ name }) => name));
    // Of two tools with one name, either may be the one that runs.
    for (const tool of tools) if (!this.matches(tool)) unchanged.delete(tool.name);
    // A legacy server announces each change. A modern one does so only on request, and says how long a list holds.
    const lifetimes = pages.map(({ result }) => Number(valueAt(result, ["ttlMs"]) ?? Infinity));
    return { unchanged, staleAt: performance.now() + Math.min(...lifetimes) };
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
