/** Which tools go through aclint's own enforcer by way of `callTool`, `gate` or `enforce`. */
import type { Options } from "../../model.js";
import { implementationOf } from "../clues.js";
import { type Call, chainOf, type Dict, NOTHING, optionsOf, type Origin } from "../evaluate/values.js";
import { receiverOf } from "../framework.js";
import type { ToolEntry } from "../tool-index.js";
import type { Describer } from "./describer.js";
import { guardOptions } from "./grants.js";

/** An enforcer that is passed in from elsewhere is known only by its name. */
const isEnforcing = (value: Call | Dict): value is Call =>
  value.kind === "call" &&
  /^(?:callTool|gate|enforce)$/.test(value.name) &&
  (value.path.startsWith("aclint/") || chainOf(value).some(({ name }) => /enforcer/i.test(name)));

const contains = (outer: Origin | undefined, { source, span }: Origin) =>
  outer?.source === source && outer.span.start <= span.start && span.end <= outer.span.end;

export function guardsOf(
  entries: readonly ToolEntry[],
  seen: readonly (Call | Dict)[],
  packageOf: (file: string) => string,
  describer: Describer,
): Map<ToolEntry, Options> {
  const guards = new Map<ToolEntry, Options>();
  for (const call of seen.filter(isEnforcing)) {
    const names = call.name === "callTool" ? optionsOf(call.args[0] ?? NOTHING) : [];
    const around = entries.filter(({ matches }) =>
      [...matches.values()].some(
        ({ match: { value } }) => contains(value, call) || contains(implementationOf(value), call),
      ),
    );
    // A dispatcher passes on whichever name the model chose.
    const isDispatcher = around.length === 0 && names.some(({ kind }) => kind !== "literal");
    const reached = entries.filter(
      ({ tool }) =>
        packageOf(tool.file) === packageOf(call.source.path) &&
        (isDispatcher || names.some((name) => name.kind === "literal" && name.value === tool.name)),
    );
    const options = guardOptions(
      [receiverOf(call), ...(call.name === "callTool" ? call.args.slice(3) : [])],
      describer,
    );
    for (const entry of [...around, ...reached]) guards.set(entry, options);
  }
  return guards;
}
