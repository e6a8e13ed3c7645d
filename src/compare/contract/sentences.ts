import { groupByKeys } from "../../base/group.js";
import type { Path } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import type { Difference, Kind } from "../change.js";

interface Sentence {
  readonly name: string;
  readonly resource?: string;
  readonly path: Path;
}

/** A normalised sentence with single spaces, and without the final `:` that normalising made of its full stop. */
export const sentenceText = (name: string) => name.replace(/\s+/g, " ").replace(/:$/, "");

/** If one sentence was removed and another added on the same resource, treat it as a rewording for a person to judge. */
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
        subject: sentenceText(name),
        path,
        message: `the ${noun} ${quote(sentenceText(was.name))} now reads ${quote(sentenceText(name))}`,
      };
    else
      yield {
        direction: whenAdded,
        kind,
        subject: sentenceText(name),
        path,
        message: `the ${noun} ${quote(sentenceText(name))} is new`,
      };
  }
  const direction = whenAdded === "widens" ? "narrows" : "widens";
  for (const { name } of [...unpaired.values()].flat()) {
    yield {
      direction,
      kind,
      subject: sentenceText(name),
      path: section,
      message: `the ${noun} ${quote(sentenceText(name))} is gone`,
    };
  }
}
