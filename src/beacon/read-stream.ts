import type { Readable } from "node:stream";

export interface StreamReading {
  /** The stream's bytes, or undefined once it passes the limit or the reading is stopped. */
  readonly bytes: Promise<Buffer | undefined>;
  /** Frees what has been read. The rest of the stream is thrown away as it comes. */
  readonly stop: () => void;
}

/** Reads a stream into one buffer, since many tiny chunks would take far more memory than their bytes. */
export function readStream(
  stream: Readable,
  limit: number,
  onGrowth?: (capacity: number) => void,
): StreamReading {
  let buffer: Buffer | undefined = Buffer.alloc(0);
  let size = 0;
  let settle: (bytes: Buffer | undefined) => void;
  const bytes = new Promise<Buffer | undefined>((resolve, reject) => {
    settle = resolve;
    stream.on("error", reject);
  });

  function finish(result?: Buffer) {
    buffer = undefined;
    stream.off("data", append).off("end", onEnd);
    settle(result);
  }
  function append(data: Buffer | string) {
    // A framework may have set an encoding.
    const chunk = typeof data === "string" ? Buffer.from(data, stream.readableEncoding ?? "utf8") : data;
    const start = size;
    size += chunk.length;
    if (!buffer || size > limit) {
      finish();
      return;
    }
    const grows = size > buffer.length;
    if (grows) buffer = Buffer.concat([buffer], Math.min(Math.max(size, 2 * buffer.length), limit));
    buffer.set(chunk, start);
    if (grows) onGrowth?.(buffer.length);
  }
  const onEnd = () => finish(buffer?.subarray(0, size));

  stream.on("data", append).on("end", onEnd).resume();
  return { bytes, stop: () => finish() };
}
