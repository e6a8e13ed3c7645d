// How a change loosens the checks themselves. No rule can judge that, so all of it is "unclear".
import { isDeepStrictEqual } from "node:util";
import type { Catalogue } from "../check/catalogue.js";
import type { Config, RuleSettings } from "../check/config.js";
import { layered, lockedIn, STRICTNESS } from "../check/layers.js";
import { type Data, isList, type Path } from "../base/data.js";
import { difference } from "../base/group.js";
import { quote } from "../base/text/escape.js";
import { keyed } from "./change.js";
import { named } from "./wording.js";

export interface Loosening {
  /** The id of the rule, or else the setting. */
  readonly subject: string;
  readonly message: string;
  /** In the new configuration. An item of a list is named by its text or its globs, as lists are joined from several files. */
  readonly path: Path;
}

/** The settings that one contract is checked under, on each side. */
export interface FileSettings {
  readonly file: string;
  readonly before: RuleSettings;
  readonly after: RuleSettings;
  isUnder(globs: readonly string[]): boolean;
}

/** What tells one override from another. */
export const globsOf = ({ files }: { readonly files: readonly string[] }) => files.toSorted().join(", ");

export function* loosenedSelection(before: Config, after: Config): Generator<Loosening> {
  const negated = (pattern: string) => pattern.startsWith("!");

  for (const pattern of difference(after.ignore, before.ignore).filter((one) => !negated(one))) {
    yield { subject: "ignore", path: ["ignore", pattern], message: `${quote(pattern)} is now ignored` };
  }
  for (const pattern of difference(before.ignore, after.ignore).filter(negated)) {
    yield {
      subject: "ignore",
      path: ["ignore"],
      message: `${quote(pattern.slice(1))} is no longer kept from being ignored`,
    };
  }
  if (after.include && !before.include)
    yield { subject: "include", path: ["include"], message: "only what `include` lists is now checked" };
  const dropped = difference(before.include, after.include).filter((one) => !negated(one));
  for (const pattern of [...dropped, ...difference(after.include, before.include).filter(negated)]) {
    yield {
      subject: "include",
      path: ["include", pattern],
      message: `${quote(pattern.replace(/^!/, ""))} is no longer included`,
    };
  }
  for (const kind of ["functions", "tags"] as const) {
    for (const name of difference(before.wrappers[kind], after.wrappers[kind])) {
      yield {
        subject: "wrappers",
        path: ["wrappers"],
        message: `the contracts in ${quote(name)} are no longer checked`,
      };
    }
  }
  for (const id of difference(lockedIn(before), lockedIn(after))) {
    yield { subject: id, path: ["locked"], message: `${named(id)} is no longer locked` };
  }
  for (const schema of difference(before.schemas, after.schemas)) {
    yield {
      subject: "schemas",
      path: ["schemas"],
      message: `the schema ${quote(schema)} is no longer checked`,
    };
  }
}

/**
 * Rules turned down for everything, then for an override's files. What is left shows only on a real file:
 * overrides that were reordered, or a contract moved under a lenient one.
 */
export function* loosenedRules(
  before: Config,
  after: Config,
  files: readonly FileSettings[],
  catalogue: Catalogue,
): Generator<Loosening> {
  const general = loosened(before.rules, after.rules, catalogue);
  const told: { what: string; globs?: readonly string[] }[] = [...general.values()].map((what) => ({ what }));
  for (const [id, what] of general) yield { subject: id, path: ["rules", id], message: what };

  for (const [globs, override] of keyed([...after.overrides, ...before.overrides], globsOf)) {
    const settingsIn = ({ rules, overrides }: Config) =>
      layered([rules, ...overrides.filter((one) => globsOf(one) === globs).map((one) => one.rules)]);
    const path = ["overrides", globs];
    for (const [id, what] of loosened(settingsIn(before), settingsIn(after), catalogue)) {
      told.push({ what, globs: override.files });
      if (what !== general.get(id)) yield { subject: id, path, message: `${what} for ${quote(globs)}` };
    }
  }

  for (const one of files) {
    for (const [id, what] of loosened(one.before, one.after, catalogue)) {
      const covered = told.some((said) => said.what === what && (!said.globs || one.isUnder(said.globs)));
      if (!covered) yield { subject: id, path: ["overrides"], message: `${what} for ${quote(one.file)}` };
    }
  }
}

function loosened(before: RuleSettings, after: RuleSettings, catalogue: Catalogue): Map<string, string> {
  const found = new Map<string, string>();
  for (const id of new Set([...after.keys(), ...before.keys()])) {
    // A team's rule that is not loaded here is assumed to be at its strictest.
    const severityIn = (settings: RuleSettings) =>
      settings.get(id)?.severity ?? catalogue.find(id)?.severity ?? "error";
    const [was, now] = [severityIn(before), severityIn(after)];
    if (STRICTNESS.indexOf(now) > STRICTNESS.indexOf(was))
      found.set(id, `${named(id)} is turned down from ${was} to ${now}`);
    else if (
      !reportsAsMuch(before.get(id)?.options, after.get(id)?.options, catalogue.find(id) !== undefined)
    ) {
      found.set(id, `the options of ${named(id)} changed`);
    }
  }
  return found;
}

/** Our own options are lists of more things to report. What a team's mean, we cannot tell. */
function reportsAsMuch(before: Data = {}, after: Data = {}, ours: boolean): boolean {
  if (!ours) return isDeepStrictEqual(before, after);
  return Object.entries(before).every(([name, was]) => {
    const now = after[name];
    return isList(was) && was.every((item) => isList(now) && now.includes(item));
  });
}
