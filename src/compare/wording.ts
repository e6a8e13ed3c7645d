import type { Request } from "../contract/policy.js";
import { quote, shorten } from "../base/text/escape.js";

/** Text in which layout and letter case mean nothing. */
export const flattened = (text: string | undefined) => text?.trim().replace(/\s+/g, " ").toLowerCase();

export const shown = (value: string | number | undefined) =>
  typeof value === "string" ? quote(value) : String(value ?? "none");

/** A name as it stands in a sentence: bare when that cannot be misread. */
export const named = (name: string) => (/^[\w:-]+$/.test(name) ? shorten(name) : quote(name));

export const fromTo = (before: string | number | undefined, after: string | number | undefined) =>
  `from ${shown(before)} to ${shown(after)}`;

/** A permission and a side effect often share a name, and then change together. */
export const requested = ({ action, type }: Request) =>
  `the ${type === "side_effect" ? "side effect" : "permission"} ${named(action)}`;
