/** What a file may import, from its text alone. It finds too much, as in a comment, and never too little. */
import { isPython } from "./scripts.js";

const GAP = String.raw`(?:\s|/\*[^]{0,200}?\*/|//.*\n)*`;
const IN_SCRIPT = new RegExp(
  String.raw`(?:from|import|require)(?=[\s(/"'])${GAP}(?:\(${GAP})?["']([^"'\n]+)["']`,
  "g",
);
/** What `from a import b` takes counts as a module too, since it may be one. */
const IN_PYTHON = /\bfrom[\s\\]+([^\s\\]+)|\bimport[ \t\\]+((?:[^\n#;\\]|\\\r?\n)+)/g;

export function specifiersIn(file: string, text: string): string[] {
  const found = new Set<string>();
  if (!isPython(file)) for (const [, specifier = ""] of text.matchAll(IN_SCRIPT)) found.add(specifier);
  else {
    for (const [, from, names = ""] of text.matchAll(IN_PYTHON)) {
      if (from !== undefined) found.add(from);
      else for (const name of names.split(",")) found.add(/[^\s\\()]+/.exec(name)?.[0] ?? "");
    }
  }
  // A slice would keep the file's whole text in memory. Its bytes were taken for Latin-1, which is quick.
  return Array.from(found, (specifier) => unescaped(Buffer.from(specifier, "latin1").toString())).filter(
    Boolean,
  );
}

const unescaped = (text: string) =>
  text.replace(
    /\\(?:x(\w\w)|u(\w{4})|u\{(\w{1,4})\}|(.))/g,
    (_, byte?: string, unit?: string, point?: string, other?: string) =>
      other ?? String.fromCharCode(parseInt(byte ?? unit ?? point ?? "", 16)),
  );
