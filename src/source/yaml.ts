import { Composer, CST, type Document, Lexer, Parser, type YAMLError } from "yaml";
import { shorten } from "../text/escape.js";
import { Faults, MAX_DEPTH } from "./faults.js";
import { type Comment, type Source, type Span, unreadable } from "./node.js";
import { type Embedding, YamlTree } from "./yaml-tree.js";

// Scalars, aliases, merges and duplicate keys are left to YamlTree: the package's own handling of them is
// quadratic, unbounded or not the reference's.
const OPTIONS = { schema: "failsafe", resolveKnownTags: false, merge: false, uniqueKeys: false } as const;

/** The parser's stack also holds the document, and the scalar being read. */
const MAX_STACK = MAX_DEPTH + 2;

/** Parses `text`, or the YAML that `embedding` places inside it. */
export function parseYaml(text: string, embedding?: Embedding): Source {
  // YAML lets a lone CR end a line, but the package does not.
  const yaml = (embedding?.yaml ?? text).replace(/\r(?!\n)/g, "\n");
  const faults = new Faults(text);
  const tree = new YamlTree(yaml, faults, embedding);
  const comments: Comment[] = [];

  function* tokens() {
    const parser = new Parser();
    let previous = "";
    for (const lexeme of new Lexer().lex(yaml)) {
      const start = parser.offset;
      if (lexeme.startsWith("#") && previous !== CST.SCALAR) {
        comments.push({ text: lexeme.slice(1), span: tree.span(start, start + lexeme.length) });
      }
      previous = lexeme;
      for (const token of parser.next(lexeme)) {
        yield token;
        // All that follows would be noise, and each error costs a stack trace.
        if (token.type === "error") return;
      }
      if (parser.stack.length > MAX_STACK) faults.tooDeep(tree.span(start, start + 1));
    }
    yield* parser.end();
  }

  function refuse({ errors }: Document.Parsed): void {
    const [first] = errors.toSorted((a, b) => a.pos[0] - b.pos[0]);
    if (!first) return;
    const tab = indentingTab(yaml, errors.find(({ code }) => code === "TAB_AS_INDENT") ?? first);
    if (tab) faults.stop("a tab is used as indentation", tree.span(tab.start, tab.end), "indent with spaces");
    const { start, end } = firstLineOf(yaml, first);
    faults.stop(`invalid YAML: ${shorten(first.message)}`, tree.span(start, end), HELP[first.code]);
  }

  faults.collect(() => {
    for (const document of new Composer(OPTIONS).compose(tokens(), true, yaml.length)) {
      refuse(document);
      tree.add(document.contents);
    }
  });
  if (faults.found.length > 0) return unreadable(text, faults.found);
  const documents = tree.documents.length > 0 ? tree.documents : [{ value: null, span: tree.span(0, 0) }];
  return { text, documents, comments, faults: [] };
}

const QUOTE_IT = 'check the indentation, and put text that holds ": " in quotes';
const HELP: Partial<Record<YAMLError["code"], string>> = {
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
  MULTILINE_IMPLICIT_KEY: QUOTE_IT,
};

function indentingTab(yaml: string, { pos: [offset] }: YAMLError): Span | undefined {
  const lineStart = yaml.lastIndexOf("\n", offset) + 1;
  const indentation = /^[ -]*\t/.exec(yaml.slice(lineStart))?.[0];
  if (!indentation) return undefined;
  return { start: lineStart + indentation.length - 1, end: lineStart + indentation.length };
}

function firstLineOf(yaml: string, { pos }: YAMLError): Span {
  // An error at the very end is shown on the last thing written, where an editor can underline it.
  const start = Math.max(0, Math.min(pos[0], yaml.trimEnd().length - 1));
  const line = /^[^\r\n]*/.exec(yaml.slice(start, Math.max(pos[1], start + 1)))?.[0] ?? "";
  return { start, end: start + line.length };
}
