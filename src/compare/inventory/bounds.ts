/** How the bounds on a tool's parameters changed. A parameter that only comes or goes is no change. */
import { quote } from "../../base/text/escape.js";
import type { Bounds, Tool } from "../../agents/model.js";
import { isSame, isUnordered, missingFrom, type Term } from "../../agents/terms.js";
import type { Direction } from "../change.js";
import { changeIn, type NodeChange, theTool } from "./node-change.js";

const membersOf = (term: Term) => (isUnordered(term) ? term.members : [term]);

function numberIn(term: Term): number {
  const [only, second] = membersOf(term);
  return typeof only === "string" && second === undefined ? Number(only) : NaN;
}

function boundChange(bound: string, was: Term | undefined, now: Term | undefined): [Direction, string] {
  if (was === undefined) return ["narrows", `has a new ${bound}`];
  if (now === undefined) return ["widens", `no longer has its ${bound}`];
  const [gained, lost] = [
    missingFrom(membersOf(was), membersOf(now)),
    missingFrom(membersOf(now), membersOf(was)),
  ];
  if (bound === "enum")
    return gained.length > 0 ? ["widens", "takes a new value"] : ["narrows", "takes fewer values"];
  if (gained.length === 0) return ["widens", `has lost a ${bound}`];
  if (lost.length === 0) return ["narrows", `has a further ${bound}`];
  const rise = numberIn(now) - numberIn(was);
  if (bound === "pattern" || Number.isNaN(rise)) return ["unclear", `has another ${bound}`];
  return [
    rise > 0 === (bound === "maximum") ? "widens" : "narrows",
    `has a ${rise > 0 ? "higher" : "lower"} ${bound}`,
  ];
}

export function boundChanges(before: Tool, after: Tool): NodeChange[] {
  const [old, current] = [before.parameters ?? new Map<string, Bounds>(), after.parameters];
  if (after.effect === "read") return [];
  if (!current) {
    const hadBounds = [...old.values()].some((bounds) => bounds.size > 0);
    return hadBounds
      ? [changeIn("unclear", theTool(after), "had bounds on its parameters, and none can be read now")]
      : [];
  }
  // A parameter that takes the place of the only one that went has been renamed.
  const [gone, come] = [
    [...old.keys()].filter((path) => !current.has(path)),
    [...current.keys()].filter((path) => !old.has(path)),
  ];
  const renamed = gone.length === 1 && come.length === 1 ? old.get(gone[0] ?? "") : undefined;
  return [...current].flatMap(([path, now]) => {
    const was = old.get(path) ?? renamed;
    return [...new Set(was ? [...was.keys(), ...now.keys()] : [])]
      .filter((bound) => !isSame(was?.get(bound), now.get(bound)))
      .map((bound) => {
        const [direction, how] = boundChange(bound, was?.get(bound), now.get(bound));
        const subject = theTool(after);
        return changeIn(
          direction,
          { ...subject, phrase: `the parameter ${quote(path)} of ${subject.phrase}` },
          how,
        );
      });
  });
}
