import { join, resolve } from "node:path";
import { Finder } from "../../src/agents/finder.js";
import { NO_CONFIG } from "../../src/check/config.js";
import { needsReview } from "../../src/compare/change.js";
import { compareInventories } from "../../src/compare/inventory/compare.js";
import { SideReader } from "../../src/compare/inventory/read-sides.js";
import { isWithin, relativeTo } from "../../src/repository/paths.js";
import { EMPTY_LISTING } from "../../src/repository/view.js";

const ROOT = resolve("/repository");

/** A repository of these files that is on no disk, so that a property can try thousands. */
function viewOf(files) {
  const texts = new Map(Object.entries(files).map(([name, text]) => [join(ROOT, name), text]));
  const below = (folder) => [...texts.keys()].filter((file) => isWithin(folder, file)).sort();
  const kindOf = (path) => (texts.has(path) ? "file" : below(path).length > 0 ? "folder" : undefined);
  return {
    list: (folder) => ({ ...EMPTY_LISTING, files: below(folder) }),
    read: (file) => Buffer.from(texts.get(file)),
    kindOf,
    realPath: (path) => kindOf(path) && path,
  };
}

/** A node's file, by the name that it was given. */
export const fileOf = ({ file }) => relativeTo(ROOT, file);

export function found(files, options) {
  const finder = new Finder(viewOf(files), ROOT);
  return finder.find(finder.search(["."], ROOT), options);
}

/** How the agents of two sets of files differ. `stops` holds the changes that keep the diff from passing. */
export async function compared(before, after) {
  const isUnchanged = (file) => before[fileOf({ file })] === after[fileOf({ file })];
  const sides = { root: ROOT, before: viewOf(before), after: viewOf(after), isUnchanged };
  const workspace = { cwd: ROOT, root: ROOT, config: NO_CONFIG };
  const inventories = await new SideReader(sides, Infinity).read({ before: workspace, after: workspace });
  const { changes } = await compareInventories(inventories, isUnchanged, ROOT);
  return { changes, stops: changes.filter(needsReview) };
}

/** The files as one text, for the message of a failure. */
export const shown = (files) =>
  Object.entries(files)
    .map(([name, text]) => `--- ${name}\n${text}\n`)
    .join("");
