/** Claude Code's rules, such as `Bash(git log:*)`. The Claude Agent SDK and the action have the same. */
import { target } from "../keys.js";
import {
  ANY,
  covers,
  literal,
  opaque,
  pathGlob,
  starred,
  withOptionalEnd,
  withoutStepsUp,
} from "../patterns.js";
import type { Action, Decision, Target } from "../permissions.js";
import { everything } from "../policy.js";

const ACTION_OF = new Map<string, Action>([
  ["Bash", "run"],
  ["Read", "read"],
  ["Edit", "edit"],
  ["WebFetch", "fetch"],
]);

/** The tools for which the rules of `Edit` hold. */
export const LIKE_EDIT = /^(?:Write|MultiEdit|NotebookEdit)$/;

/** `Tool`, or `Tool(specifier)`. */
export function partsOf(rule: string): { tool: string; specifier?: string } {
  const [, name = rule, inside] = /^([^(]*)\((.*)\)$/s.exec(rule) ?? [];
  const specifier = inside?.trim();
  const tool = name.trim().replace(/^Task$/, "Agent");
  return specifier === "" || specifier === "*" ? { tool } : { tool, specifier };
}

const commandPatterns = (specifier: string) => withOptionalEnd(starred(specifier.replace(/:\*$/, " *")));

/** A pattern of gitignore. It also matches all that lies below. */
export function pathPatterns(path: string, isLimit: boolean): string[] {
  if (/^\/\/\**$/.test(path)) return [ANY];
  const name = (
    /(?:^|\/)\.\.(?:\/|$)/.test(path) ? withoutStepsUp(path.replace(/^\/(?!\/)/, "")) : path
  ).replace(/\/$/, "");
  const isAtAnyDepth = !name.includes("/") || (isLimit && /^[^/.~*][^/]*\/\*\*$/.test(name));
  const glob = /^(?:\/\/|~|↑)/.test(name)
    ? name.replace(/^\//, "")
    : `./${isAtAnyDepth && name !== "." && name !== "**" ? "**/" : ""}${name.replace(/^\.?\/|^\.$/, "")}`;
  return pathGlob(glob.replace(/\/$/, "")).flatMap((pattern) => [pattern, `${pattern}/${ANY}`]);
}

/** A tool by its name, or some of its calls. */
function toolTarget(action: Action, rule: string): Target {
  const { tool, specifier } = partsOf(rule);
  const name = starred(/^mcp__(?!.*(?:__|\*))/.test(tool) ? `${tool}__*` : tool);
  const calls = specifier === undefined ? [ANY] : commandPatterns(specifier);
  const patterns = calls.map((call) => `${name}(${call})`);
  return target(action, rule, specifier === undefined ? [name, ...patterns] : patterns);
}

export function claudeTargets(rule: string, decision: Decision): Target[] {
  const { tool, specifier } = partsOf(rule);
  const action = ACTION_OF.get(tool);
  const isLimit = decision !== "allow";
  // An allow rule may have a wildcard only for a server's tools. Any other covers nothing.
  if (!isLimit && tool.includes("*") && !/^mcp__[^*]+__/.test(tool))
    return [target("use", rule, [opaque(rule)])];
  if (!action) {
    const matched = [...ACTION_OF].filter(([name]) => covers(starred(tool), literal(name)));
    return [...matched.map(([, other]) => everything(other)), toolTarget("use", rule)];
  }
  if (specifier === undefined) return [everything(action)];
  if (action === "run") return [target(action, specifier, commandPatterns(specifier))];
  if (action === "fetch") return [target(action, specifier.replace(/^domain:/, "").toLowerCase())];
  return [target(action, specifier, pathPatterns(specifier, isLimit))];
}

/** An entry in a list of tools. */
export function listedTool(rule: string): Target {
  const ruledAs = partsOf(rule)
    .tool.replace(LIKE_EDIT, "Edit")
    .replace(/^(?:Glob|Grep|LS)$/, "Read");
  return { ...toolTarget("have", rule), calls: claudeTargets(ruledAs, "deny").map(({ action }) => action) };
}

/** Why Claude Code never consults a rule, and what to write in its place. */
export function whyIgnored(rule: string): [why: string, help: string] | undefined {
  const { tool, specifier } = partsOf(rule);
  const proper = [...ACTION_OF.keys(), "Write"].find((name) => name.toLowerCase() === tool.toLowerCase());
  if (proper && proper !== tool) return ["a tool's name is case-sensitive", `write ${proper}`];
  if (specifier === undefined) return undefined;
  if (LIKE_EDIT.test(tool))
    return [
      `a path is never consulted for ${tool}`,
      "write Edit(…), which holds for every tool that writes files",
    ];
  if (tool === "Glob") return ["a path is never consulted for Glob", "write Read(…)"];
  if (tool === "WebFetch" && !specifier.startsWith("domain:"))
    return ["WebFetch takes only a domain", "write WebFetch(domain:example.com)"];
  return undefined;
}
