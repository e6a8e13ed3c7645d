import type { Linter } from "eslint";
import { VERSION } from "../../base/package.js";
import { Lines } from "../../base/source/lines.js";
import type { Span } from "../../base/source/node.js";
import { parseFile } from "../../base/source/parse.js";

/**
 * Lets ESLint open a contract file: an empty program, with only the comments that speak to ESLint. A parser,
 * and not a language, is what can share a file with eslint-plugin-yml or @eslint/json in either order.
 */
export const parser: Linter.Parser = {
  meta: { name: "aclint/contract", version: VERSION },
  parse(text: string, { filePath = "" }: { filePath?: string } = {}) {
    const lines = new Lines(text);
    const position = (offset: number) => {
      const { line, column } = lines.positionAt(offset);
      return { line, column: column - 1 };
    };
    const placed = ({ start, end }: Span) => ({
      range: [start, end],
      loc: { start: position(start), end: position(end) },
    });
    const comments = (text.includes("eslint") ? parseFile(text, filePath).comments : [])
      .filter((comment) => /^\s*eslint(-(dis|en)able\b|\s+"?[\w@/-]+"?\s*:)/.test(comment.text))
      .map((comment) => ({ type: "Block", value: comment.text, ...placed(comment.span) }));
    return {
      type: "Program",
      sourceType: "module",
      body: [],
      tokens: [],
      comments,
      ...placed({ start: 0, end: text.length }),
    };
  },
};
