import type { Path } from "../base/data.js";
import { Lines } from "../base/source/lines.js";
import { locate } from "../base/source/locate.js";
import type { Node } from "../base/source/node.js";
import type { ScriptSource } from "../carriers/index.js";
import type { Fingerprint } from "../carriers/javascript/fingerprint.js";
import { type Loaded, loadSource } from "../contract/load.js";

/** One file on one side of a change. */
export interface ParsedFile {
  readonly file: string;
  readonly source: ScriptSource;
  /** Describes some code with what it imports. Without this, an import is known only by its name. */
  readonly withImports?: (fingerprint: Fingerprint) => string;
}

/** One contract on one side of a change. A file that cannot be read is one invalid document, with no root. */
export interface Document {
  readonly parsed: ParsedFile;
  readonly root: Node | undefined;
  readonly loaded: Loaded;
  readonly name: string | undefined;
  lineOf(path: Path): number;
}

export function documentsOf(parsed: ParsedFile): Document[] {
  const { text, documents, faults, script } = parsed.source;
  const lines = new Lines(text);
  return loadSource(parsed.source, script !== undefined).map((loaded, index) => {
    const root = faults.length > 0 ? undefined : documents[index];
    const lineOf = (path: Path) => (root ? lines.lineAt(locate(root, { path }, text, lines).start) : 1);
    return { parsed, root, loaded, name: loaded.valid ? loaded.contract.name : undefined, lineOf };
  });
}

/** Text that is equal on two sides only if these unknown values are made in the same way. */
export function describeCode(
  { source, withImports = JSON.stringify }: ParsedFile,
  nodes: readonly Node[],
): string {
  const code = nodes.flatMap((node) => node.code ?? []);
  return source.script && code.length > 0 ? withImports(source.script.fingerprint(code)) : "";
}
