import { parentPort, workerData } from "node:worker_threads";
import { createChecker } from "../workspace/checker.js";
import { catalogueFor } from "./catalogue.js";
import { drain, type Queue } from "./parallel.js";

const queue = workerData as Queue;

void createChecker(queue.job, catalogueFor(queue.job))
  .then((check) => drain(queue, check))
  .then((done) => parentPort?.postMessage(done));
