const [TAB, LF, CR, SPACE] = [0x09, 0x0a, 0x0d, 0x20];

const isBlank = (byte: number) => byte === SPACE || byte === TAB || byte === CR;

/** Stands for a line that is past the size limit. */
export const TOO_LONG = Symbol("too long");

export type Line = Buffer | typeof TOO_LONG;

/**
 * Splits a stream at each LF or CRLF, and skips blank lines. It reads only as fast as the lines are taken,
 * and keeps none of a line that is too long.
 */
export async function* readLines(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Line> {
  let parts: Buffer[] = [];
  let length = 0;

  /** The line so far, unless it is blank or was too long. */
  function takeLine(): Buffer | undefined {
    const whole = parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
    parts = [];
    length = 0;
    if (whole.every(isBlank)) return undefined;
    return whole.at(-1) === CR ? whole.subarray(0, -1) : whole;
  }

  try {
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length;) {
        const newline = chunk.indexOf(LF, start);
        const part = chunk.subarray(start, newline < 0 ? chunk.length : newline);
        start += part.length + 1;

        const wasWithinLimit = length <= maxBytes;
        length += part.length;
        if (length <= maxBytes) parts.push(part);
        else if (wasWithinLimit) {
          parts = [];
          yield TOO_LONG;
        }
        const line = newline >= 0 && takeLine();
        if (line) yield line;
      }
    }
  } catch {
    // A stream that fails has ended as surely as one that closes, and its unfinished line is lost.
    return;
  }
  const last = takeLine();
  if (last) yield last;
}
