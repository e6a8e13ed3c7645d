import { groupByKeys } from "../../base/group.js";
import type { Path } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import type { Difference, Kind } from "../change.js";

interface Sentence {
  readonly name: string;
  readonly resource?: string;
  readonly path: Path;
}

/** A normalised sentence without its layout, or the `:` that its full stop became. */
export const gistOf = (name: string) => name.replace(/\s+/g, " ").replace(/:$/, "");

/** A sentence that went, and one that came on the same resource, are taken for a rewording: a person must judge it. */
export function* compareSentences(
  { kind, noun }: { readonly kind: Kind; readonly noun: string },
  whenAdded: "widens" | "narrows",
  removed: readonly Sentence[],
  added: readonly Sentence[],
  section: Path,
): Generator<Difference> {
  const unpaired = groupByKeys(removed.toReversed(), ({ resource = "" }) => [resource]);
  for (const { name, resource = "", path } of added) {
    const was = unpaired.get(resource)?.pop();
    if (was)
      yield {
        direction: "unclear",
        kind,
        subject: gistOf(name),
        path,
        message: `the ${noun} ${quote(gistOf(was.name))} now reads ${quote(gistOf(name))}`,
      };
    else
      yield {
        direction: whenAdded,
        kind,
        subject: gistOf(name),
        path,
        message: `the ${noun} ${quote(gistOf(name))} is new`,
      };
  }
  const direction = whenAdded === "widens" ? "narrows" : "widens";
  for (const { name } of [...unpaired.values()].flat()) {
    yield {
      direction,
      kind,
      subject: gistOf(name),
      path: section,
      message: `the ${noun} ${quote(gistOf(name))} is gone`,
    };
  }
}
