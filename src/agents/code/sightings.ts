/** Which of the things that the evaluator saw are worth showing to the frameworks. */
import type { Run, Sighting } from "./evaluate/run.js";

export type Seen = Sighting["value"];

/** What was seen, without guesses at the arguments of a function that was later run with real ones. */
export function confirmed({ sightings: all, called }: Run): Seen[] {
  const sightings = all.filter(({ value, entry }) => value.source.isSearched || entry?.source.isSearched);
  const isSuperseded = ({ entry }: Sighting) => entry !== undefined && called.has(entry.span);
  const places = new Set(
    sightings.filter((sighting) => !isSuperseded(sighting)).map(({ value }) => value.span),
  );
  return sightings
    .filter((sighting) => !isSuperseded(sighting) || !places.has(sighting.value.span))
    .map(({ value }) => value);
}

const DEFINING_KEY =
  /name$|^id$|desc|param|schema|^args|tool|server|func|execute|handler|^(?:run|call|fn|invoke)$/i;

/**
 * `{ ...block, text }` defines no tool that `block` does not, and working out what it spreads may take long.
 * It is still read if an agent is given it.
 */
export const isCopy = (value: Seen) =>
  value.kind === "dict" &&
  !value.instanceOf &&
  value.spreads.length === 1 &&
  ![...value.fields.keys()].some((key) => DEFINING_KEY.test(key));
