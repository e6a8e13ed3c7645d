import { parse, type ParserPlugin } from "@babel/parser";

/** The names of JavaScript and TypeScript files. */
export const SCRIPT_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/i;

/** In `.ts`, `<T>x` is a cast and not JSX. JavaScript may hold JSX and Flow annotations. */
function pluginsFor(fileName: string): ParserPlugin[] {
  const common: ParserPlugin[] = [
    "decorators",
    "decoratorAutoAccessors",
    "deprecatedImportAssert",
    "deferredImportEvaluation",
    "sourcePhaseImports",
  ];
  if (/\.d\.[cm]?ts$/i.test(fileName)) return [...common, ["typescript", { dts: true }]];
  if (/\.[cm]?ts$/i.test(fileName)) return [...common, "typescript"];
  return [...common, "jsx", /\.tsx$/i.test(fileName) ? "typescript" : "flow"];
}

/**
 * Parses JavaScript or TypeScript, as the file's name says. It forgives what is only a compiler's business,
 * such as a name declared twice, and throws a `SyntaxError` with a `pos` when it cannot go on.
 */
export function parseScript(text: string, fileName: string, tree: "babel" | "estree" = "babel") {
  const estree: ParserPlugin[] = tree === "estree" ? [["estree", { classFeatures: true }]] : [];
  return parse(text, {
    sourceType: "unambiguous",
    plugins: [...pluginsFor(fileName), ...estree],
    ranges: tree === "estree",
    errorRecovery: true,
    attachComment: false,
    createImportExpressions: true,
    allowAwaitOutsideFunction: true,
    allowReturnOutsideFunction: true,
    allowUndeclaredExports: true,
  });
}
