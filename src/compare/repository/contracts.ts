import { contentsOf } from "../../carriers/contents.js";
import { carrierOf, SCRIPT } from "../../carriers/index.js";
import { type Change, type Kind, merged } from "../change.js";
import { documentsOf, type ParsedFile } from "../documents.js";
import { compareFiles } from "../files.js";
import type { Scope } from "./scope.js";
import type { Side } from "./side.js";

const isValid = (parsed: ParsedFile | undefined) =>
  parsed === undefined || documentsOf(parsed).every(({ loaded }) => loaded.valid);

/** Compares the contracts in a scope. `files` are those that may hold one, on either side. */
export function compareContracts(
  scope: Scope,
  before: Side,
  after: Side,
  isUnchanged: (file: string) => boolean,
) {
  const isCandidate = (file: string) =>
    carrierOf(file) !== SCRIPT ||
    after.isWorthParsing(file) ||
    (!isUnchanged(file) && before.isWorthParsing(file));
  const files = [...new Set(scope.byPath.flat())].filter(isCandidate).sort();

  /** A file of some other format counts as absent, unless it was named outright. */
  function contractsIn(side: Side, file: string): ParsedFile | undefined {
    const parsed = side.parsed(file);
    return parsed && contentsOf(parsed.source) === "other-format" && !scope.named.has(file)
      ? undefined
      : parsed;
  }
  function isSame(file: string): boolean {
    if (isUnchanged(file)) return true;
    const [was, now] = [before.parsed(file)?.source, after.parsed(file)?.source];
    // A file past the size limit has no text to go by.
    return was?.text === now?.text && was?.text !== "";
  }
  // A script that is the same may import something that is not.
  const mayDiffer = (file: string) => carrierOf(file) === SCRIPT || !isSame(file);
  function compareAt(paths: readonly string[]) {
    const sideOf = (side: Side) => paths.flatMap((file) => contractsIn(side, file) ?? []);
    // What was broken before, and has not been touched, is the linter's business.
    const untouched = new Set(paths.filter(isSame).map((file) => after.nameOf(file)));
    return compareFiles(sideOf(before), sideOf(after), untouched);
  }

  // A file that the team keeps out of linting may well be broken on purpose.
  const isLinted = (file: string) => scope.linted.before.has(file) || scope.linted.after.has(file);
  const edited = files.filter(mayDiffer);
  const broken = new Set(
    edited.filter((file) => !isLinted(file) && !isSame(file) && !isValid(contractsIn(after, file))),
  );
  const { changes, failures, origins } = compareAt(edited.filter((file) => !broken.has(file)));

  // A link is only another way to a contract, so one that comes or goes is no change. One that stays is compared.
  const found = new Set(files);
  function isComparedAlready(file: string): boolean {
    const real = before.view.realPath(file) ?? file;
    return found.has(file) || (found.has(real) && real === after.view.realPath(file));
  }
  const linked = scope.linked
    .filter((file) => !isComparedAlready(file) && isCandidate(file) && mayDiffer(file))
    .filter((file) => before.holdsContracts(file) && after.holdsContracts(file))
    .map((file) => compareAt([file]));

  const unclear = (kind: Kind, file: string, message: string): Change => {
    const name = after.nameOf(file);
    return { file: name, direction: "unclear", kind, subject: name, message, line: 1 };
  };
  // Code can load although one contract in it is broken, or our parser cannot read it.
  const unread = [...broken]
    .filter((file) => carrierOf(file) === SCRIPT)
    .map((file) => unclear("contract", file, "this code changed, and its contracts cannot be compared"));
  const hidden = files
    .filter(
      (file) => scope.linted.before.has(file) && !scope.linted.after.has(file) && after.holdsContracts(file),
    )
    .map((file) => unclear("configuration", file, "this contract is now left out of linting"));
  return {
    files,
    origins,
    changes: [
      ...merged(
        changes,
        linked.flatMap((one) => one.changes),
      ),
      ...unread,
      ...hidden,
    ],
    failures: [...failures, ...linked.flatMap((one) => one.failures)],
  };
}
