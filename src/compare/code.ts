// Code cannot be compared by its meaning. So it is described, with all that it takes from other files, by text
// that is equal on two sides only if it makes its value in the same way. Paths are left out, so files may move.
import { hash } from "node:crypto";
import { type Code, type Imported, REFERENCE } from "../carriers/javascript/fingerprint.js";
import { describeData, type Document, documentsByRoot, documentsOf, type ParsedFile } from "./documents.js";

export interface Description {
  /** Empty if the code only passes a contract along. */
  readonly code: string;
  /** The contracts that were set apart, in the order that they were met. */
  readonly contracts: readonly Document[];
}

/** With `contracts: "apart"`, whole contracts are listed rather than described, to be compared by their meaning. */
export function describeCode(start: ParsedFile, startCode: Code, contracts?: "apart"): Description {
  const parts: string[] = [];
  const listed: Document[] = [];
  const seen = new Map<string, number>();
  const waiting: [ParsedFile, Code, passedOn: readonly Imported[]][] = [[start, startCode, []]];

  /** What is met again is named by its number, so that a cycle ends. */
  function isNew(key: string): boolean {
    const number = seen.get(key);
    if (number === undefined) seen.set(key, seen.size);
    else parts.push(`#${number}`);
    return number === undefined;
  }

  function follow({ module, name }: Imported, { others }: ParsedFile): void {
    const target = others?.imported(module);
    if (!target || Buffer.isBuffer(target)) {
      parts.push(`${name} ${target ? hash("sha256", target) : module}`);
    } else if (isNew(`import ${name} ${target.file}`)) {
      const exported = target.source.script?.exported(name);
      const isWhole = name === "default" || name === "*";
      if (exported) waiting.push([target, exported.code, exported.imports]);
      else if (contracts && isWhole && documentsOf(target).every(({ loaded }) => loaded.valid))
        listed.push(...documentsOf(target));
      else parts.push(`${name} ${describeData(target.source.documents.map(({ value }) => value))}`);
    }
  }

  for (const [parsed, code, passedOn] of waiting) {
    const fingerprint = parsed.source.script?.fingerprint(code, contracts);
    if (!fingerprint) continue;
    if (fingerprint.code !== "") parts.push(fingerprint.code);
    for (const root of fingerprint.contracts) {
      const document = documentsByRoot(parsed).get(root);
      if (document) listed.push(document);
    }
    for (const imported of [...fingerprint.imports, ...passedOn]) follow(imported, parsed);
    for (const name of fingerprint.functions.filter((one) => isNew(`calls ${one} ${parsed.file}`)))
      for (const call of parsed.others?.callsOf(name) ?? []) waiting.push([call.parsed, call.args, []]);
  }
  const isPassedAlong = parts.every((part) => part === REFERENCE);
  return { code: isPassedAlong ? "" : hash("sha256", JSON.stringify(parts)), contracts: listed };
}
