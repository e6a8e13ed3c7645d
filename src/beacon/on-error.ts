import { printable } from "../text/escape.js";
import { reasonOf } from "../text/phrases.js";

export type OnError = (error: unknown) => void;

/** For a failure that nobody asked to hear of, and that must not pass in silence. */
export const warn: OnError = (error) => process.emitWarning(printable(reasonOf(error)), "BeaconWarning");
