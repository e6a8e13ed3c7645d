/** What can change in a tool that both sides have: its approval, its stated effect and its definition. */
import { isDeepStrictEqual } from "node:util";
import { isMap } from "../../base/data.js";
import { listed } from "../../base/text/phrases.js";
import { harmOf } from "../../agents/effect.js";
import type { Tool } from "../../agents/model.js";
import { rising } from "../change.js";
import { named } from "../wording.js";
import { changeIn, type ToolChange } from "./tool-change.js";

/** The parts of a definition that a change of effect already speaks for. */
const STATES_EFFECT = ["annotations", "resource", "operation"];

/** How freely a call runs: always held, held when code says so, or never held. */
const freedomOf = ({ approval, approvalIsConditional }: Tool) =>
  approval === undefined ? 2 : approvalIsConditional ? 1 : 0;

/** With no hint a tool may do anything, which is also MCP's default. */
const statedHarmOf = ({ stated, effect }: Tool) => harmOf(stated ? effect : "destructive");

export function termsChanged(before: readonly Tool[], after: readonly Tool[]): ToolChange[] {
  /** The worst on each side by some measure, if they differ. */
  function compared(measure: (tool: Tool) => number, say: (was: Tool, now: Tool) => string): ToolChange[] {
    const worst = (tools: readonly Tool[]) => tools.reduce((a, b) => (measure(b) > measure(a) ? b : a));
    const [was, now] = [worst(before), worst(after)];
    return measure(was) === measure(now)
      ? []
      : [changeIn(rising(measure(was), measure(now)), now, say(was, now))];
  }
  const approval = compared(freedomOf, (was, now) => {
    if (now.approval === undefined)
      return `was held by ${String(was.approval)}, and now runs without approval`;
    return `is now held by ${now.approval}${now.approvalIsConditional ? " only when a condition says so" : ""}`;
  });
  const effect = compared(
    statedHarmOf,
    (was, now) => `${statedEffectOf("was", was)}, and ${statedEffectOf("is now", now)}`,
  );
  return [...approval, ...effect, ...redefinitions(before, after, effect.length > 0 ? STATES_EFFECT : [])];
}

function redefinitions(
  before: readonly Tool[],
  after: readonly Tool[],
  reported: readonly string[],
): ToolChange[] {
  const known = before.map(({ definition }) => definition).filter(isMap);
  const [was] = known;
  return after.flatMap((tool) => {
    const now = tool.definition;
    if (!was || !isMap(now) || known.some((one) => isDeepStrictEqual(one, now))) return [];
    const keys = Object.keys({ ...was, ...now }).filter(
      (key) => !reported.includes(key) && !isDeepStrictEqual(was[key], now[key]),
    );
    return keys.length > 0
      ? changeIn("unclear", tool, `has a changed definition: its ${listed(keys.map(named), "and")}`)
      : [];
  });
}

function statedEffectOf(verb: "was" | "is now", tool: Tool): string {
  if (!tool.stated) return `${verb} without a hint that limits it`;
  const effect = {
    read: "a read",
    write: "a write",
    destructive: "destructive",
    unknown: "of unknown effect",
  };
  return `${verb} ${effect[tool.effect]} (${tool.evidence ?? "as stated"})`;
}
