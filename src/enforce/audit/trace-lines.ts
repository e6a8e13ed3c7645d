export const MAX_LINE_LENGTH = 2 ** 20;

/** The lines of a stream, and `undefined` for one past the limit. node:readline would hold it whole. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string | undefined> {
  let line: string | undefined = "";
  for await (const chunk of chunks) {
    for (const [index, part] of chunk.split("\n").entries()) {
      if (index > 0) {
        yield line;
        line = "";
      }
      line = line === undefined || line.length + part.length > MAX_LINE_LENGTH ? undefined : line + part;
    }
  }
  if (line !== "") yield line;
}
