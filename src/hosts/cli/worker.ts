import { parentPort, workerData } from "node:worker_threads";
import { bundlesFor } from "./bundles.js";
import type * as Linter from "./linter.js";
import type { Queue } from "./parallel.js";

const linter = bundlesFor("lint").load("./linter.cjs") as typeof Linter;
void linter.drainAsWorker(workerData as Queue).then((done) => parentPort?.postMessage(done));
