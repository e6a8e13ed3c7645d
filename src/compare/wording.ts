import type { Request } from "../contract/policy.js";
import { quote, shorten } from "../base/text/escape.js";

/** Text in lower case and with single spaces, so that it can be compared whatever its layout. */
export const flattened = (text: string | undefined) => text?.trim().replace(/\s+/g, " ").toLowerCase();

export const shown = (value: string | number | undefined) =>
  typeof value === "string" ? quote(value) : String(value ?? "none");

/** A name for a message. It is quoted unless it is a plain word. */
export const named = (name: string) => (/^[\w:-]+$/.test(name) ? shorten(name) : quote(name));

export const fromTo = (before: string | number | undefined, after: string | number | undefined) =>
  `from ${shown(before)} to ${shown(after)}`;

/** "the permission bank:pay". The type is given because a permission and a side effect often share a name. */
export const requested = ({ action, type }: Request) =>
  `the ${type === "side_effect" ? "side effect" : "permission"} ${named(action)}`;
