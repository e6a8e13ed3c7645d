import { withFallback } from "../base/options/handlers.js";
import { printable } from "../base/text/escape.js";
import { reasonOf } from "../base/text/phrases.js";

export type OnError = (error: unknown) => unknown;

/** Reports errors to `onError`. If there is none, or it fails, they become process warnings. */
export function reporter(onError: OnError | undefined): (error: unknown) => void {
  return withFallback(onError, (error) => process.emitWarning(printable(reasonOf(error)), "BeaconWarning"));
}
