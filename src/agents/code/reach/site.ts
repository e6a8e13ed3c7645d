/** A call that is being followed, and how what it does is noted. */
import type { Origin } from "../evaluate/values.js";
import type { Node } from "../ir.js";
import { nameAt } from "../options/names.js";
import { type Abstract, type Arguments, holdsInput, type Step } from "./atoms.js";
import { withChecks } from "./checks.js";
import { type Fact, valuesIn, withValues } from "./facts.js";
import { checkedIn, type Frame, originOf } from "./frame.js";

/** One call, as it is written and with its arguments worked out. */
export interface Site {
  readonly frame: Frame;
  readonly node: Node;
  readonly given: Arguments;
  /** The expression that a method is called on. */
  readonly receiver?: Node;
  /** Passes on a change that the callee made to its object or to an argument. */
  readonly onChange?: (which: number | "this", value: Abstract) => void;
}

const MAX_NAME_LENGTH = 60;

/** Here and in `note`, the fields are named because V8 is slow to add keys to a spread, and every call comes by. */
export const stepAt = ({ source, span }: Origin, label: string): Step => ({ source, span, label });

export function add(frame: Frame, fact: Fact): void {
  const checked = checkedIn(frame);
  frame.facts.add(checked.length > 0 ? withValues(fact, (value) => withChecks(value, checked)) : fact);
}

export function note(
  { frame, node, given }: Site,
  outcome: Fact["outcome"],
  self: Abstract,
  isInDoubt?: boolean,
): void {
  // A call into the unknown is of interest only if an argument goes there.
  if (outcome === "unknown callee" && !valuesIn(given).some((value) => value.some(holdsInput))) return;
  const at = originOf(frame, node);
  const written = node.op === "call" ? frame.source.text.slice(node.callee.start, node.callee.end) : "";
  // Anything but a path of names may hold a secret.
  const callee = /^[\w$.#?]+$/.test(written) && written.length <= MAX_NAME_LENGTH ? written : nameAt(node);
  const isSaidToBeSql =
    node.op === "call" && node.args[0]?.op === "name" && /sql|query/.test(node.args[0].name);
  const { args, rest, keywords } = given;
  const via = [stepAt(at, frame.name)];
  add(frame, { args, rest, keywords, at, callee, outcome, self, isInDoubt, isSaidToBeSql, via });
}
