import { parentPort, workerData } from "node:worker_threads";
import { loadLinter } from "./code-cache.js";
import type { Queue } from "./parallel.js";

void loadLinter()
  .linter.drainAsWorker(workerData as Queue)
  .then((done) => parentPort?.postMessage(done));
