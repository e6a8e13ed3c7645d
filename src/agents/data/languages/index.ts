/** Finds tool declarations in languages that are not evaluated. Each is an open place, known by its name. */
import type { Span } from "../../../base/source/node.js";
import { quote } from "../../../base/text/escape.js";
import type { OpenPlace } from "../../model.js";
import { Code } from "./code.js";
import { nameOf } from "./names.js";
import { type Language, LANGUAGES } from "./sdks.js";

export const languageOf = (file: string) => LANGUAGES.find(({ files }) => files.test(file));

export const declarationsFor = ({ declarations }: Language, text: string | Buffer) =>
  declarations.filter(({ marker }) => text.includes(marker));

export function declaredIn(text: string, file: string, language: Language): OpenPlace[] {
  const code = new Code(text, language);
  // By where they start, as two SDKs may spell a declaration alike.
  const places = new Map<number, OpenPlace>();
  for (const declaration of declarationsFor(language, text)) {
    for (const { 0: head, index } of code.bare.matchAll(new RegExp(declaration.start, "g"))) {
      for (const span of instancesAt(code, { start: index, end: index + head.length })) {
        const name = nameOf(code, span, declaration);
        const tool = name === undefined ? "a tool" : `the tool ${quote(name)}`;
        places.set(span.start, {
          file,
          span,
          reason: `${tool} is declared in ${language.name}, which aclint does not evaluate`,
          key: name === undefined ? "declaration" : `declaration ${name}`,
        });
      }
    }
  }
  return [...places.values()];
}

/** Go's `[]mcp.Tool{{…}, {…}}` declares one tool for each element, and `mcp.Tool{}` declares none. */
function instancesAt(code: Code, head: Span): Span[] {
  if (code.bare[head.end - 1] !== "{") return [head];
  const parts = code.partsAt(head.end - 1);
  if (code.matchAt(head.start, /(?<=\]\*?\w+)\./y) === undefined) return parts.length > 0 ? [head] : [];
  return parts.flatMap(({ start }) => {
    const element = code.matchAt(start, /(?:[\w."]+:\s*)?\{/y);
    return element ? { start: start + element.length - 1, end: start + element.length } : [];
  });
}
