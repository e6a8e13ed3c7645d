// An extended file that the base commit lacks has no old text. So a change to where it comes from is all that shows.
import { join } from "node:path";
import { escapeRegExp, quote } from "../../base/text/escape.js";
import type { Change } from "../change.js";
import type { Side } from "./side.js";

/** What a package manager goes by, and how many lines after a package's name still say where it comes from. */
const SOURCES = {
  "package.json": 0,
  "package-lock.json": 3,
  "pnpm-lock.yaml": 2,
  "yarn.lock": 2,
  "bun.lock": 0,
};
const IN_PACKAGE = /^(.*)\/node_modules\/((?:@[^/]+\/)?[^/]+)/s;

export function outsideConfigChanges(
  before: Side,
  after: Side,
  isTracked: (file: string) => boolean,
): Change[] {
  const unclear = (place: string, message: string): Change => {
    const file = after.nameOf(place);
    return { file, direction: "unclear", kind: "configuration", subject: "extends", message, line: 1 };
  };
  const outside = before.workspace.configFiles.slice(1).filter((file) => !before.has(file));
  return outside.flatMap((file) => {
    const name = quote(after.nameOf(file));
    if (isTracked(file))
      return unclear(file, `the extended file ${name} is now committed, and what it replaces is not known`);
    const [, folder, provider] = IN_PACKAGE.exec(file.replaceAll("\\", "/")) ?? [];
    if (folder === undefined || provider === undefined) return [];
    const edited = Object.entries(SOURCES)
      .map(([source, more]) => ({ source: join(folder, source), more }))
      .find(
        ({ source, more }) =>
          mentions(before, source, provider, more) !== mentions(after, source, provider, more),
      );
    return edited
      ? unclear(edited.source, `the package that provides the extended file ${name} changed`)
      : [];
  });
}

function mentions(side: Side, file: string, name: string, linesAfter: number): string {
  const pattern = new RegExp(
    String.raw`(?<![\w.-])${escapeRegExp(name)}(?![\w.-]).*(?:\r?\n.*){0,${linesAfter}}`,
    "g",
  );
  const found = side.has(file) ? side.read(file).toString().match(pattern) : undefined;
  return found?.join().replace(/[\s,]/g, "") ?? "";
}
