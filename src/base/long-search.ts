import { onProgress } from "./progress.js";

const LONG_MS = 1000;

/**
 * V8 lets garbage grow to four times what is alive, and the evaluator's is most of the heap. Inlining only delays
 * its fast code, since it meets too many shapes of object.
 */
const V8_FLAGS = "--heap-growing-percent=40 --no-turbo-inlining";

/**
 * Tunes V8 once a search for agents has gone on for long. Only a host that owns its process may call this.
 * Bytecode is tied to the flags, so a short run is left alone, and `before` is the last chance to save some.
 */
export function tuneForLongSearch(before?: () => void): void {
  let due = Date.now() + LONG_MS;
  onProgress(() => {
    if (Date.now() < due) return;
    due = Infinity;
    before?.();
    process.getBuiltinModule("node:v8").setFlagsFromString(V8_FLAGS);
  });
}
