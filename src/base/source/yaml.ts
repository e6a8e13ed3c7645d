import { Composer, CST, Lexer, Parser } from "yaml";
import { Faults, MAX_DEPTH } from "./faults.js";
import { type Comment, type Source, unreadable } from "./node.js";
import { faultIn } from "./yaml-errors.js";
import { type Embedding, YamlTree } from "./yaml-tree.js";

// Scalars, aliases, merges and duplicate keys are left to YamlTree: the package's own handling of them is
// quadratic, unbounded or not the reference's.
const OPTIONS = { schema: "failsafe", resolveKnownTags: false, merge: false, uniqueKeys: false } as const;

/** The parser's stack also holds the document, and the scalar being read. */
const MAX_STACK = MAX_DEPTH + 2;

/** To PyYAML what follows is no longer a comment, so it could be a permission that no reviewer saw. */
const HIDDEN_BREAK = /[\x85\u2028\u2029](?![\s\x85]*$)/;

/** Parses `text`, or the YAML that `embedding` places inside it. */
export function parseYaml(text: string, embedding?: Embedding): Source {
  // YAML lets a lone CR end a line, but the package does not.
  const yaml = (embedding?.yaml ?? text).replace(/\r(?!\n)/g, "\n");
  const faults = new Faults(text);
  const tree = new YamlTree(yaml, faults, embedding);
  const comments: Comment[] = [];

  function tokens(): CST.Token[] {
    const parsed: CST.Token[] = [];
    const parser = new Parser();
    let previous = "";
    for (const lexeme of new Lexer().lex(yaml)) {
      const start = parser.offset;
      if (lexeme.startsWith("#") && previous !== CST.SCALAR) {
        const span = tree.span(start, start + lexeme.length);
        if (HIDDEN_BREAK.test(lexeme))
          faults.stop("this comment holds a line break that only YAML 1.1 sees", span);
        comments.push({ text: lexeme.slice(1), span });
      }
      previous = lexeme;
      for (const token of parser.next(lexeme)) {
        parsed.push(token);
        // All that follows would be noise, and each error costs a stack trace.
        if (token.type === "error") return parsed;
      }
      if (parser.stack.length > MAX_STACK) faults.tooDeep(tree.span(start, start + 1));
    }
    return [...parsed, ...parser.end()];
  }

  faults.collect(() => {
    for (const document of new Composer(OPTIONS).compose(tokens(), true, yaml.length)) {
      const fault = faultIn(yaml, document.errors);
      if (fault) faults.stop(fault.message, tree.span(fault.span.start, fault.span.end), fault.help);
      tree.add(document.contents);
    }
  });
  if (faults.found.length > 0) return unreadable(text, faults.found);
  const documents = tree.documents.length > 0 ? tree.documents : [{ value: null, span: tree.span(0, 0) }];
  return { text, documents, comments, faults: [] };
}
