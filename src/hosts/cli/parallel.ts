import { join } from "node:path";
import { type Checked, type Checker, createChecker, type Job } from "../../check/workspace/checker.js";
import { WorkingTree } from "../../repository/working-tree.js";
import { catalogueFor } from "./catalogue.js";
import { showProgress } from "./progress.js";

/** A thread must warm up its own copy of the parser, which pays off only over about this many files. */
const FILES_PER_THREAD = 500;

/** What the threads of a run share. Each takes the next file that nobody has taken. */
export interface Queue {
  readonly files: readonly string[];
  readonly job: Job;
  readonly next: Int32Array;
}

type Done = [index: number, checked: Checked][];

async function drain(
  { files, next }: Queue,
  check: Checker,
  taking?: (index: number) => void,
): Promise<Done> {
  const done: Done = [];
  for (;;) {
    const index = Atomics.add(next, 0, 1);
    const file = files[index];
    if (file === undefined) return done;
    taking?.(index);
    done.push([index, await check(file)]);
  }
}

/** Checks files on as many cores as are worth it, and gives the results in the files' order. */
export async function checkInParallel(
  files: readonly string[],
  check: Checker,
  job: Job,
): Promise<Checked[]> {
  const queue = { files, job, next: new Int32Array(new SharedArrayBuffer(4)) };
  const wanted = Math.floor(files.length / FILES_PER_THREAD);
  const threads =
    wanted > 1 ? Math.min(wanted, process.getBuiltinModule("node:os").availableParallelism()) : 1;
  const taking = (index: number) => showProgress(() => `checking ${index} of ${files.length} files`);
  const others = Array.from({ length: threads - 1 }, () => drainInThread(queue));
  const done = await Promise.all([...others, drain(queue, check, taking)]);
  return done
    .flat()
    .sort(([a], [b]) => a - b)
    .map(([, checked]) => checked);
}

export async function drainAsWorker(queue: Queue): Promise<Done> {
  return drain(queue, await createChecker(queue.job, catalogueFor(queue.job), new WorkingTree()));
}

function drainInThread(queue: Queue): Promise<Done> {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  return new Promise((resolve, reject) => {
    new Worker(join(__dirname, "worker.cjs"), { workerData: queue })
      .once("message", resolve)
      .once("error", reject);
  });
}
