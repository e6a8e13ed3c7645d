// Preloaded into a process, it reports the peak memory of all its threads, in KiB, on descriptor 3.
if (require("node:worker_threads").isMainThread) {
  process.on("exit", () => require("node:fs").writeSync(3, String(process.resourceUsage().maxRSS)));
}
