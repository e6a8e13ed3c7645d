import { BOM } from "../base/source/parse.js";
import { applyEdits } from "../base/source/patch.js";
import { parseSource, type Wrappers } from "../carriers/index.js";
import { sameMeaning } from "../contract/read.js";
import { lintSource, type Plan } from "./engine.js";

/** Fixes that touch wait for another pass. The bound is for a team's rule whose fix never settles. */
const MAX_PASSES = 10;

/** A file's text after every fix that keeps its meaning, or nothing if there is none to make. */
export function fixText(
  content: Buffer,
  fileName: string,
  plan: Plan,
  wrappers?: Wrappers,
): string | undefined {
  const original = parseSource(content, fileName, wrappers);
  let source = original;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const edits = lintSource(fileName, source, plan).flatMap(({ fix }) => fix ?? []);
    if (edits.length === 0) break;
    const fixed = parseSource(applyEdits(source.text, edits), fileName, wrappers);
    const intact =
      fixed.documents.length === source.documents.length &&
      source.documents.every(({ value }, index) => sameMeaning(value, fixed.documents[index]?.value));
    if (!intact) break;
    source = fixed;
  }
  if (source.text === original.text) return undefined;
  return (content.toString("utf8", 0, 3) === BOM ? BOM : "") + source.text;
}
