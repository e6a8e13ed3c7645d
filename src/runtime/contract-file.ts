import { closeSync, constants, openSync, realpathSync } from "node:fs";
import { readBounded } from "../source/file.js";
import { reasonOf } from "../text/phrases.js";

export interface WatchedFile {
  readonly bytes: Buffer;
  /** How the file differs from what was first read, if it does. */
  readonly change: () => string | undefined;
}

/** Compares the bytes every time: an edit can keep the size and the mtime, and a watcher reports too late. */
export function watchFile(absolutePath: string): WatchedFile {
  const target = realpathSync.native(absolutePath);
  const bytes = read(target);
  return {
    bytes,
    change() {
      try {
        if (realpathSync.native(absolutePath) !== target) return "its path now leads to another file";
        return read(target).equals(bytes) ? undefined : "its content changed after it was loaded";
      } catch (error) {
        return `it can no longer be read (${reasonOf(error)})`;
      }
    },
  };
}

function read(path: string): Buffer {
  // Without O_NONBLOCK, a named pipe in the file's place would stop the whole process.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return readBounded(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
