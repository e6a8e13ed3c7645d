import type { Readable } from "node:stream";

/** A stream's text, or undefined once it passes `limit` bytes. The rest then flows away unread. */
export function readStream(stream: Readable, limit: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on("data", (data: Buffer | string) => {
      // A framework may have set an encoding, or paused the stream.
      const chunk = typeof data === "string" ? Buffer.from(data, stream.readableEncoding ?? "utf8") : data;
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
      else resolve(undefined);
    });
    stream.on("end", () => resolve(Buffer.concat(chunks).toString()));
    stream.on("error", reject).resume();
  });
}
