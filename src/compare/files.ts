import { type Loaded, loadSource } from "../contract/load.js";
import type { Contract } from "../contract/model.js";
import { Lines } from "../base/source/lines.js";
import { locate } from "../base/source/locate.js";
import type { Source } from "../base/source/node.js";
import type { Path } from "../base/data.js";
import { quote } from "../base/text/escape.js";
import { count } from "../base/text/phrases.js";
import type { Change, Topic } from "./change.js";
import { compare } from "./contract/compare.js";
import { pairUp } from "./pairing.js";
import { newSuppressions } from "./suppressions.js";

export interface ParsedFile {
  readonly file: string;
  readonly source: Source;
}

export interface Comparison {
  readonly changes: readonly Change[];
  /** What could not be compared. While there is any, the changes are not the whole story. */
  readonly failures: readonly string[];
}

interface Document {
  readonly file: string;
  readonly loaded: Loaded;
  readonly data: unknown;
  lineOf(path: Path): number;
}

/** Compares two sets of files, following contracts that moved. Also says where each moved file came from. */
export function compareFiles(before: readonly ParsedFile[], after: readonly ParsedFile[]) {
  const current = after.flatMap(documentsOf);
  const nameOf = ({ loaded }: Document) => (loaded.valid ? loaded.contract.name : undefined);
  const { partners, unpaired } = pairUp(before.flatMap(documentsOf), current, [
    ({ file, data }) => JSON.stringify([file, data]),
    (document) => JSON.stringify([document.file, nameOf(document)]),
    ({ data }) => JSON.stringify(data),
    nameOf,
    ({ file }) => file,
  ]);
  const origins = new Map([...partners].map(([now, was]) => [now.file, was.file]));
  const sources = new Map(before.map(({ file, source }) => [file, source]));

  const changes = current.flatMap((now) =>
    now.loaded.valid ? changesIn(now, now.loaded.contract, partners.get(now)) : [],
  );
  const deletions = [...unpaired].map((was): Change => {
    const message = `the contract${titleOf(nameOf(was))} is deleted, so nothing here limits its agent`;
    return { file: was.file, direction: "unclear", ...topicOf(nameOf(was), was.file), message };
  });
  const suppressions = after.flatMap(({ file, source }) =>
    newSuppressions(file, sources.get(origins.get(file) ?? file), source),
  );
  const failures = current.flatMap(({ file, loaded }) =>
    loaded.valid
      ? []
      : `cannot compare ${quote(file)}, which is not a valid contract: ${String(loaded.errors[0])}`,
  );
  return { changes: [...changes, ...deletions, ...suppressions], failures, origins };
}

function documentsOf({ file, source }: ParsedFile): Document[] {
  const lines = new Lines(source.text);
  return loadSource(source).map((loaded, index) => {
    const root = source.documents[index];
    const lineOf = (path: Path) =>
      root ? lines.lineAt(locate(root, { path }, source.text, lines).start) : 1;
    return { file, loaded, data: root?.value, lineOf };
  });
}

const titleOf = (name: string | undefined) => (name === undefined ? "" : ` ${quote(name)}`);

const topicOf = (name: string | undefined, file: string): Topic => ({
  kind: "contract",
  subject: name ?? file,
});

function changesIn(now: Document, contract: Contract, was: Document | undefined): Change[] {
  const { file } = now;
  if (!was) {
    const { name, permissions, sideEffects } = contract;
    const declares = `${count(permissions.declared.length, "permission")} and ${count(sideEffects.declared.length, "side effect")}`;
    return [
      {
        file,
        direction: "widens",
        ...topicOf(name, file),
        message: `the contract${titleOf(name)} is new, with ${declares}`,
        line: now.lineOf([]),
      },
    ];
  }
  if (!was.loaded.valid) {
    const message = `the old contract is not valid, so there is nothing to compare with (${String(was.loaded.errors[0])})`;
    return [{ file, direction: "unclear", ...topicOf(contract.name, file), message, line: now.lineOf([]) }];
  }
  return compare(was.loaded.contract, contract)
    .map(({ direction, kind, subject, message, path, witness }) => ({
      file,
      direction,
      kind,
      subject,
      message,
      line: now.lineOf(path),
      ...(witness && { witness }),
    }))
    .sort((a, b) => a.line - b.line);
}
