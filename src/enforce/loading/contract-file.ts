import { closeSync, constants, openSync, readSync } from "node:fs";
import { readBounded } from "../../base/source/file.js";
import { reasonOf } from "../../base/text/phrases.js";

export interface WatchedFile {
  readonly bytes: Buffer;
  /** How the file differs from what was first read, if it does. */
  readonly change: () => string | undefined;
}

/**
 * Compares the bytes every time, because an edit can keep the size and the mtime, and a watcher reports too
 * late. Only the bytes count: Kubernetes and many deploy tools swap links to a file that has not changed.
 */
export function watchFile(absolutePath: string): WatchedFile {
  const bytes = withOpen(absolutePath, readBounded);
  // The buffer is one byte longer, so that a single read also shows whether the file has grown.
  const scratch = Buffer.alloc(bytes.length + 1);
  const isSame = (descriptor: number) =>
    bytes.compare(scratch, 0, readSync(descriptor, scratch, 0, scratch.length, 0)) === 0;
  return {
    bytes,
    change() {
      try {
        return withOpen(absolutePath, isSame) ? undefined : "its content changed after it was loaded";
      } catch (error) {
        return `it can no longer be read (${reasonOf(error)})`;
      }
    },
  };
}

function withOpen<Result>(path: string, use: (descriptor: number) => Result): Result {
  // Without O_NONBLOCK, a named pipe in the file's place would stop the whole process.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
