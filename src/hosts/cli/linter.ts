// The entry of the one bundle that `lint` and `validate` need, in any thread; see code-cache.ts.
export { lint, validate } from "./lint.js";
export { drainAsWorker } from "./parallel.js";
