// `within` and `host`, the two functions that we add to CEL.
import { posix, win32 } from "node:path";
import { EvaluationError } from "./errors.js";

/** Whether a folder is absolute on some system. A contract may be linted on one and enforced on another. */
export const isAbsoluteSomewhere = (folder: string) => win32.isAbsolute(folder);

/** Whether `path`, with `.` and `..` resolved, is `folder` or inside it. It cannot see links. */
export function within(path: string, folder: string, platform = process.platform): boolean {
  // On Windows, a folder such as /srv may be a container's, so the path must be inside it by both readings.
  const systems = platform !== "win32" ? [posix] : folder.startsWith("/") ? [posix, win32] : [win32];
  if (path.includes("\0")) throw new EvaluationError("the path holds a null character");
  return systems.every((system) => {
    if (!system.isAbsolute(folder)) throw new EvaluationError("the folder is not absolute on this system");
    if (!system.isAbsolute(path)) throw new EvaluationError("the path is relative, and must be absolute");
    return spelling(path, system).startsWith(spelling(folder, system));
  });
}

/** An absolute path in one spelling, which ends with a separator. */
function spelling(path: string, system: typeof posix): string {
  const folder = path + system.sep;
  // Most paths have nothing to resolve, and normalising one costs more than the rest of a decision.
  if (system === posix) return /\/[./]/.test(folder) ? posix.normalize(folder) : folder;
  // Unicode's lower case would join names that Windows keeps apart, such as K and the kelvin sign.
  return win32.normalize(folder).replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

/** The host name of an http or https URL. A URL in which parsers could find different hosts is an error. */
export function host(url: string): string {
  if (/[\\\s\p{Cc}]/u.test(url))
    throw new EvaluationError("the URL holds a backslash, a space or a control character");
  const authority = /^https?:\/\/([^/?#]+)/i.exec(url)?.[1];
  if (authority?.includes("@")) throw new EvaluationError("the URL holds a user name");
  if (authority === undefined || !URL.canParse(url))
    throw new EvaluationError("the URL must begin with http:// or https:// and a valid host");
  const { hostname } = new URL(url);
  // Node's own url.parse ends a host at `%` or `;`, so it reads `a.test;.example.com` as `a.test`.
  if (authority.includes("%") || !/^(?:[\w.-]+|\[.*\])$/.test(hostname))
    throw new EvaluationError("the URL's host holds an escape, or punctuation that no host name has");
  return hostname;
}
