import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

/** `file` as reports and patterns spell it: relative to `folder`, with forward slashes. */
export function relativeTo(folder: string, file: string): string {
  // A search asks this of every file, and `relative` is slow. Most paths only need their start cut off.
  const isPlain = sep === "/" && file.startsWith(`${folder}/`) && !/\/\.{0,2}(?:\/|$)/.test(file);
  return isPlain ? file.slice(folder.length + 1) : relative(folder, file).replaceAll(sep, "/");
}

export const isOutside = (relativePath: string) => /^(\.\.(\/|$)|[a-z]:\/)/i.test(relativePath);

/** Whether an absolute path is a folder, or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** A folder and each one above it, nearest first. */
export function ancestry(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestry(parent)];
}

export function repositoryRoot(folder: string): string | undefined {
  return ancestry(folder).find((candidate) => existsSync(join(candidate, ".git")));
}

/** Turns paths from `cwd` into paths from the repository's root, which is how GitHub wants them. */
export function fromRepositoryRoot(cwd: string): (file: string) => string {
  const root = repositoryRoot(cwd) ?? cwd;
  return (file) => relativeTo(root, resolve(cwd, file));
}
