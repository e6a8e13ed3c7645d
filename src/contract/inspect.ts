import type { Violation } from "../base/schema/violations.js";
import { UNKNOWN } from "../base/source/node.js";
import { isExtension, isMap, type Path, pointer, valueAt } from "../base/data.js";
import { type Contract, type Section, SECTION_KEYS, TABLE_KEY } from "./model.js";
import { read, versionOf } from "./read.js";
import { validate, validateAsLatest, validateGuardrails } from "./validate.js";

/** A part of an embedded contract that is known only at run time, and the sections that depend on it. */
export interface Gap {
  readonly path: Path;
  readonly sections: readonly Section[];
}

export interface Inspection {
  readonly contract: Contract;
  readonly violations: readonly Violation[];
  /** The sections that are invalid or not yet known. `contract` shows them as empty, which they may not be. */
  readonly leftOut: ReadonlySet<Section>;
  readonly gaps: readonly Gap[];
}

const SECTIONS = Object.keys(SECTION_KEYS) as Section[];
const PROSE = new Set<unknown>(["description", "details", "purpose", "category"]);

/** Validates and reads data. `unknown` has the paths of the values that are known only at run time. */
export function inspect(data: unknown, unknown: readonly Path[] = []): Inspection {
  const contract = read(data);
  const gaps = unknown.map((path) => ({ path, sections: sectionsDependingOn(data, path) }));
  const leftOut = new Set(gaps.flatMap(({ sections }) => sections));
  const dynamic = new Set(unknown.map(pointer));
  // An unknown value may be valid, and a partly known map may have the key that it seems to lack.
  const certain = (violations: Violation[]) =>
    violations.filter(({ path, at }) => at === "key" || !dynamic.has(pointer(path)));

  const violations = leftOut.has("version") ? [] : certain(validate(data));
  if (!isMap(data)) return { contract, violations, leftOut: new Set(SECTIONS), gaps };

  if (!versionOf(data)) leftOut.add("version");
  const unreported = leftOut.has("version") ? validateAsLatest(data) : validateGuardrails(data);
  for (const violation of [...violations, ...certain(unreported)]) {
    for (const section of sectionsUnder(keyOf(violation))) leftOut.add(section);
  }
  return { contract, violations, leftOut, gaps };
}

/** The top-level key that a violation is about, even if that key is misspelt or missing. */
function keyOf({ path, suggestion, item }: Violation): unknown {
  if (path.length === 0) return item.replace("required ", "");
  return path.length === 1 && suggestion && "renameTo" in suggestion ? suggestion.renameTo : path[0];
}

function sectionsUnder(key: unknown): Section[] {
  return SECTIONS.filter((section) => SECTION_KEYS[section].some((known) => known === key));
}

function sectionsDependingOn(data: unknown, path: Path): Section[] {
  const [key] = path;
  if (key === undefined) {
    // The top level has a spread, so a section is known only if one of its keys is written out.
    const written = (name: string) => data !== UNKNOWN && valueAt(data, [name]) !== undefined;
    return SECTIONS.filter((section) => !SECTION_KEYS[section].some(written));
  }
  // A tool may have any name, so nothing in the table is prose or an extension.
  if (key === TABLE_KEY) return ["table"];
  // A side effect's description is read, because its words can make it irreversible.
  const prose = path.length > 1 && key !== "side_effects" && PROSE.has(path.at(-1));
  return prose || path.some(isExtension) ? [] : sectionsUnder(key);
}
