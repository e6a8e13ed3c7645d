import type { Path } from "../base/data.js";
import { Lines } from "../base/source/lines.js";
import { locate } from "../base/source/locate.js";
import type { Node } from "../base/source/node.js";
import type { ScriptSource } from "../carriers/index.js";
import type { ContractPath } from "../carriers/javascript/enforcer-calls.js";
import type { Code } from "../carriers/javascript/fingerprint.js";
import { type Loaded, loadSource } from "../contract/load.js";

/** The rest of the repository, as one script sees it. */
export interface OtherFiles {
  /** A file that no carrier can parse is given as its bytes. */
  imported(module: string): ParsedFile | Buffer | undefined;
  loaded(path: ContractPath): ParsedFile[];
  /** The arguments of each call that another file makes to a function of this one. */
  callsOf(name: string): readonly { readonly parsed: ParsedFile; readonly args: Code }[];
}

/** One file on one side of a change. */
export interface ParsedFile {
  readonly file: string;
  readonly source: ScriptSource;
  /** Without these, an import is known only by its name. */
  readonly others?: OtherFiles;
}

/** One contract on one side of a change. A file that cannot be read is one invalid document, with no root. */
export interface Document {
  readonly parsed: ParsedFile;
  readonly root: Node | undefined;
  readonly loaded: Loaded;
  readonly name: string | undefined;
  lineOf(path: Path): number;
}

const known = new WeakMap<ParsedFile, ReadonlyMap<Node | undefined, Document>>();

/** The same file always gives the same objects, so a document can be a key. */
export const documentsOf = (parsed: ParsedFile): Document[] => [...documentsByRoot(parsed).values()];

export function documentsByRoot(parsed: ParsedFile): ReadonlyMap<Node | undefined, Document> {
  const documents = known.get(parsed) ?? new Map(load(parsed).map((document) => [document.root, document]));
  known.set(parsed, documents);
  return documents;
}

function load(parsed: ParsedFile): Document[] {
  const { text, documents, faults, script } = parsed.source;
  const lines = new Lines(text);
  return loadSource(parsed.source, script !== undefined).map((loaded, index) => {
    const root = faults.length > 0 ? undefined : documents[index];
    const lineOf = (path: Path) => (root ? lines.lineAt(locate(root, { path }, text, lines).start) : 1);
    return { parsed, root, loaded, name: loaded.valid ? loaded.contract.name : undefined, lineOf };
  });
}

/** Data as text that is equal only for equal data. JSON alone would lose an unknown value, and refuse a BigInt. */
export function describeData(data: unknown): string {
  return JSON.stringify([data], (_, value: unknown) =>
    ["string", "number", "bigint", "symbol"].includes(typeof value)
      ? `${typeof value} ${String(value)}`
      : value,
  );
}
