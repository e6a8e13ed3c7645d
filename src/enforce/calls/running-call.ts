import type { OutcomeRecorder } from "../audit/audit-log.js";

/** A call that has been allowed. */
export interface RunningCall<Args = unknown> {
  /** The arguments that were checked. The action must run with these and no others. */
  readonly args: Args;
  /** Records how the call ended. It never rejects. */
  readonly finish: OutcomeRecorder;
}

const tagOf = (value: unknown) => Object.prototype.toString.call(value);

/** Runs an action and records its outcome. If it returns an async generator, that happens when the stream ends. */
export async function runAndRecord<Result>(
  run: () => Result,
  finish: OutcomeRecorder | undefined,
): Promise<Awaited<Result>> {
  if (!finish) return await run();
  let result;
  try {
    result = await run();
  } catch (error) {
    await finish("failed");
    throw error;
  }
  if (tagOf(result) === "[object AsyncGenerator]")
    return streamAndRecord(() => result, finish) as Awaited<Result>;
  await finish("succeeded");
  return result;
}

/** Yields what the action streams, or its one result, and then records its outcome. */
export async function* streamAndRecord(run: () => unknown, finish: OutcomeRecorder): AsyncGenerator {
  // A reader that stops early runs only the `finally`.
  let status: Parameters<OutcomeRecorder>[0] = "cancelled";
  try {
    const result = await run();
    const returned: unknown = isAsyncIterable(result) ? yield* result : yield result;
    status = "succeeded";
    return returned;
  } catch (error) {
    status = "failed";
    throw error;
  } finally {
    await finish(status);
  }
}

/** The tag is read, because it also holds for a bound function and for one from another realm. */
export function isAsyncGeneratorFunction(fn: unknown): boolean {
  return tagOf(fn) === "[object AsyncGeneratorFunction]";
}

/** Lets the promise of a stream be iterated at once, as frameworks expect of a streaming tool, or be awaited. */
export function iterablePromise<Stream>(promise: Promise<Stream>): Promise<Stream> & AsyncIterable<unknown> {
  // A denial is thrown to whoever reads the stream, which may be later than it is made.
  promise.catch(() => undefined);
  return Object.assign(promise, {
    async *[Symbol.asyncIterator]() {
      return (yield* (await promise) as AsyncIterable<unknown>) as unknown;
    },
  });
}

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
