import { type Data, isMap } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import { didYouMean, nearest } from "../../base/text/nearest.js";
import type { Constraint } from "../../contract/model.js";
import { normalise } from "../../contract/names.js";
import type { Warn } from "../warnings.js";
import { named } from "./decisions.js";

/** The names of measures may come from a model, so only this many are remembered and warned of. */
const MAX_UNKNOWN_MEASURES = 20;

/** Warns, once for each name, of a call that looks bound by a constraint and is not. It changes no decision. */
export class MeasureCheck {
  readonly #types: readonly string[];
  /** The constraints that limit something, and have not been warned of. */
  readonly #watched: Set<string>;
  readonly #unknown = new Set<string>();

  constructor(
    constraints: readonly Constraint[],
    private readonly warn: Warn,
  ) {
    const limiting = constraints.filter(
      ({ minimum, maximum, allowed }) => (minimum ?? maximum ?? allowed) !== undefined,
    );
    this.#types = constraints.map(({ type }) => type);
    this.#watched = new Set(limiting.map(({ type }) => type));
  }

  check(action: string, args: unknown, measures: Data | undefined): void {
    if (args === undefined && measures === undefined) return;
    const measured = measures ? Object.keys(measures).map(normalise) : [];
    for (const type of measured) if (!this.#types.includes(type)) this.#warnOfUnknown(action, type);
    if (this.#watched.size === 0) return;
    for (const name of keysOf(args)) {
      const type = normalise(name);
      if (measured.includes(type) || !this.#watched.delete(type)) continue;
      const message = `a call to ${named(action)} has the argument ${quote(name)} but passes no such measure, so the constraint ${quote(type)} does not limit it; add it to the call's measures`;
      this.warn({ code: "ARGUMENT_NOT_MEASURED", severity: "high", message });
    }
  }

  #warnOfUnknown(action: string, type: string): void {
    const shown = named(type);
    if (this.#unknown.has(shown) || this.#unknown.size >= MAX_UNKNOWN_MEASURES) return;
    this.#unknown.add(shown);
    const advice = didYouMean(nearest(type, this.#types));
    const message = `a call to ${named(action)} passes the measure ${shown}, but no constraint has that type, so it limits nothing${advice ? `; ${advice}` : ""}`;
    this.warn({ code: "MEASURE_HAS_NO_CONSTRAINT", severity: "medium", message });
  }
}

/** The keys of a buffer would be all its indexes. A proxy may throw, which must not change the decision. */
function keysOf(args: unknown): string[] {
  try {
    return isMap(args) && !ArrayBuffer.isView(args) ? Object.keys(args) : [];
  } catch {
    return [];
  }
}
