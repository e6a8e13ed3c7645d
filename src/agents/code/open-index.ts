/** The open places found so far, and what feeds each. */
import type { OpenPlace } from "../model.js";
import { when } from "./evaluate/branches.js";
import { allOf } from "./evaluate/predicates.js";
import type { Run } from "./evaluate/run.js";
import {
  type Call,
  chainOf,
  type Dict,
  type Known,
  literalAt,
  NOTHING,
  type Origin,
  type Value,
  placeOf,
} from "./evaluate/values.js";
import { computed, openingFor } from "./external.js";
import type { Opening } from "./framework.js";
import type { Describer } from "./options/describer.js";
import { mergedOptions } from "../merged-options.js";
import { Sorter } from "./options/sorter.js";
import { variantsOf } from "./options/variants.js";
import { recognise } from "./recognise.js";
import { idOf } from "./tool-index.js";

/** One place, and what was seen there each time that its code was run. */
export interface OpenEntry {
  readonly place: OpenPlace;
  readonly openings: (readonly [Opening, Origin])[];
}

export class OpenIndex {
  readonly #run: Run;
  readonly #entries = new Map<string, OpenEntry>();
  readonly #byValue = new Map<Known, OpenEntry[]>();
  /** Calls that are only a part of another's settings, such as its transport. */
  readonly #parts = new Set<Known>();

  constructor(run: Run) {
    this.#run = run;
  }

  get entries(): OpenEntry[] {
    const wholes = new Set(
      [...this.#byValue].flatMap(([value, entries]) => (this.#parts.has(value) ? [] : entries)),
    );
    const parts = new Set([...this.#parts].flatMap((part) => this.#byValue.get(part) ?? []));
    return [...this.#entries.values()].filter((entry) => wholes.has(entry) || !parts.has(entry));
  }

  add(opening: Opening, at: Origin): OpenEntry {
    const { reason, key, server, option } = opening;
    // One helper may start several servers. They differ in what is known of them.
    const settings = [server?.command, server?.url, ...(server?.args ?? [])].filter(
      (text) => text && text !== "?",
    );
    const id = `${idOf(at)}:${key}:${settings.join(" ")}`;
    const entry = this.#entries.get(id) ?? {
      place: { ...placeOf(at), reason, key, option, ...(server && { server }) },
      openings: [],
    };
    this.#entries.set(id, entry);
    entry.openings.push([opening, at]);
    return entry;
  }

  /** A call that brings tools from outside. It may stand in a file that is only imported. */
  addRecognised(value: Call | Dict): OpenEntry[] {
    const known = this.#byValue.get(value);
    if (known) return known;
    const { openings } = recognise(value);
    for (const part of openings.flatMap(({ parts = [] }) => parts)) this.#parts.add(part);
    // A call that also makes an agent has that agent's options.
    const settings = recognise(value).attachments.length > 0 ? NOTHING : value;
    const entries = openings.map((opening) =>
      this.add({ settings, positional: [], ...opening }, opening.at ?? value),
    );
    this.#byValue.set(value, entries);
    return entries;
  }

  /** A part of a list, or a name, that cannot be known. */
  addUnknown(unknown: Known, near: Origin, reason?: string): OpenEntry[] {
    if (unknown.kind !== "opaque" && unknown.kind !== "call" && unknown.kind !== "dict") return [];
    for (const link of unknown.kind === "dict" ? [] : chainOf(unknown)) {
      if (link.parameterOf && this.#run.called.has(link.parameterOf)) return [];
      if (link.kind === "opaque" && link.isReported) return [];
      if (link.kind === "call" && recognise(link).openings.length > 0) return this.addRecognised(link);
    }
    const opening = openingFor(unknown);
    const at = [opening.at, unknown].find((origin) => origin?.source === near.source) ?? near;
    return [
      this.add(
        {
          ...(!opening.server && { implied: { source: unknown } }),
          ...(reason ? computed(reason) : opening),
        },
        at,
      ),
    ];
  }
}

const HARMLESS = `cache_tools_list max_retry_attempts retry_backoff_seconds_base log_handler errlog stderr encoding
  encoding_error_handler on_uncaught_error`;

/** The `if`s of its own function that a call stands in. */
function conditionOf(at: Origin | Call): Value {
  const tests =
    "madeOn" in at
      ? at.madeOn.filter((test) => "within" in test && test.kind === "branch" && test.within === at.within)
      : [];
  return tests.length > 0 ? when(allOf(tests), literalAt(at, true)) : NOTHING;
}

/** A server that no agent is seen to get has no edge, so the condition on which it starts is one of its options. */
export function describeOpenPlace(
  { place, openings }: OpenEntry,
  describer: Describer,
  isGiven: boolean,
): OpenPlace {
  const variants = variantsOf(openings, ([{ settings, implied }]) => [
    settings,
    ...Object.values(implied ?? {}),
  ]);
  const all = variants.map(([{ settings = NOTHING, positional, understood, implied }, at]) => {
    const condition = place.server && !isGiven ? conditionOf(at) : NOTHING;
    const sorter = new Sorter({ positional, understood, harmless: HARMLESS });
    const options = sorter
      .addAll(settings)
      .addImplied({ ...implied, condition }, at)
      .describe(describer);
    if (options.get("condition")?.value === "true") options.delete("condition");
    return options;
  });
  return { ...place, options: mergedOptions(all) };
}
