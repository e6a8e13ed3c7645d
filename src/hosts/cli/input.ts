import { MAX_BYTES } from "../../base/source/faults.js";

/** Stops once it is past the size limit, which is enough for the reader to refuse it. */
export async function readStandardInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) > MAX_BYTES) break;
  }
  return Buffer.concat(chunks);
}
