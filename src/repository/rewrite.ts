import { accessSync, constants, readFileSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";

/**
 * Replaces a file that was read earlier, in one step, keeping its mode, its owner and any symbolic link to it.
 * Where that would lose something, it leaves the file alone and throws the reason.
 */
export async function rewriteFile(path: string, original: Buffer, content: string): Promise<void> {
  const { default: writeAtomically } = await import("write-file-atomic");
  const file = realpathSync(path);
  const { mode, uid, gid, nlink } = statSync(file);
  // The system would let root write it all the same.
  if ((mode & 0o222) === 0) throw new Error("it is read-only");
  if (nlink > 1) throw new Error("it has other hard links, which would keep the old text");
  accessSync(file, constants.W_OK);

  // The slow part comes first, so that next to no time passes between the comparison and the rename.
  const replacement = `${file}.${process.pid}.aclint`;
  try {
    await writeAtomically(replacement, content, { mode, chown: { uid, gid } });
    if (!readFileSync(file).equals(original)) throw new Error("it was edited while aclint ran");
    renameSync(replacement, file);
  } finally {
    rmSync(replacement, { force: true });
  }
}
