import { Composer, CST, Lexer, Parser } from "yaml";
import { Faults, MAX_DEPTH, MAX_FAULTS, MAX_TOKENS } from "./faults.js";
import { type Comment, type Source, unreadable } from "./node.js";
import { faultIn } from "./yaml-errors.js";
import { type Embedding, YamlTree } from "./yaml-tree.js";

// Scalars, aliases, merges and duplicate keys are left to YamlTree: the package's own handling of them is
// quadratic, has no limit, or differs from PyYAML's.
const OPTIONS = { schema: "failsafe", resolveKnownTags: false, merge: false, uniqueKeys: false } as const;

/** The parser's stack also holds the document, and the scalar being read. */
const MAX_STACK = MAX_DEPTH + 2;

/** PyYAML ends a comment at these characters, so the rest of the line could hide a permission from reviewers. */
const HIDDEN_BREAK = /[\x85\u2028\u2029](?![\s\x85]*$)/;

/** A file that is wrong from its start is refused for that, before its tokens are counted. */
const COUNT_TOKENS_AFTER = 1000;

/** Layout, comments and labels, which cost little to hold, so each counts as a part of a token. */
const LIGHT = new Set<unknown>(["space", "newline", "comment", "anchor", "tag"]);
const LIGHT_WEIGHT = 1 / 8;

export const TOO_MANY_TOKENS = `the file has more than the limit of ${MAX_TOKENS} YAML tokens`;

/** Parses `text`, or the YAML that `embedding` places inside it. */
export function parseYaml(text: string, embedding?: Embedding): Source {
  // YAML lets a lone CR end a line, but the package does not.
  const yaml = (embedding?.yaml ?? text).replace(/\r(?!\n)/g, "\n");
  const faults = new Faults(text);
  const tree = new YamlTree(yaml, faults, embedding);
  const comments: Comment[] = [];

  faults.collect(() => {
    for (const document of composer().compose(tokensOf(yaml, tree, faults, comments), true, yaml.length)) {
      const fault = faultIn(yaml, document.errors);
      if (fault) faults.stop(fault.message, tree.span(fault.span.start, fault.span.end), fault.help);
      tree.add(document.contents);
    }
  });
  if (faults.found.length > 0) return unreadable(text, faults.found);
  const documents = tree.documents.length > 0 ? tree.documents : [{ value: null, span: tree.span(0, 0) }];
  return { text, documents, comments, faults: [] };
}

/**
 * The parser's tokens, within the limits. It adds to `comments` as it goes. It is not nested in `parseYaml`:
 * V8 would keep each file's whole tree until a full collection, which slows a large run.
 */
function* tokensOf(yaml: string, tree: YamlTree, faults: Faults, comments: Comment[]): Generator<CST.Token> {
  const parser = new Parser();
  let previous = "";
  let lexemes = 0;
  for (const lexeme of new Lexer().lex(yaml)) {
    const excess = ++lexemes === COUNT_TOKENS_AFTER ? offsetOfExcessToken(yaml) : undefined;
    if (excess !== undefined)
      faults.stop(TOO_MANY_TOKENS, tree.span(excess, excess + 1), "keep bulky data in a file of its own");
    const start = parser.offset;
    if (lexeme.startsWith("#") && previous !== CST.SCALAR) {
      const span = tree.span(start, start + lexeme.length);
      if (HIDDEN_BREAK.test(lexeme))
        faults.stop("this comment holds a line break that only YAML 1.1 sees", span);
      comments.push({ text: lexeme.slice(1), span });
    }
    previous = lexeme;
    for (const token of parser.next(lexeme)) {
      yield token;
      // All that follows would be noise.
      if (token.type === "error") return;
    }
    if (parser.stack.length > MAX_STACK) faults.tooDeep(tree.span(start, start + 1));
  }
  yield* parser.end();
}

/** Where the first token past the limit starts. Counting takes a fraction of the time to parse, and no memory. */
function offsetOfExcessToken(yaml: string): number | undefined {
  if (yaml.length <= MAX_TOKENS) return undefined;
  let [count, offset, inScalar] = [0, 0, false];
  for (const lexeme of new Lexer().lex(yaml)) {
    // The lexer gives a plain or block scalar as a marker, and then its text.
    const type: string | null = inScalar ? null : CST.tokenType(lexeme);
    inScalar = type === "scalar";
    if (inScalar || type === "doc-mode" || type === "flow-error-end") continue;
    if (lexeme !== "") count += LIGHT.has(type) ? LIGHT_WEIGHT : 1;
    if (count > MAX_TOKENS) return offset;
    offset += lexeme.length;
  }
  return undefined;
}

/**
 * A composer that keeps its first errors and no warnings. Each costs a stack trace, and a file of commas has
 * one for every byte. The package has no option for this, so its version is pinned and a test covers it.
 */
function composer(): Composer {
  const composing = new Composer(OPTIONS);
  const hooks = composing as unknown as { onError: (...args: [unknown, string, string, boolean?]) => void };
  const { onError } = hooks;
  let errors = 0;
  hooks.onError = (place, code, message, isWarning) => {
    if (!isWarning && ++errors <= MAX_FAULTS) onError(place, code, message);
  };
  return composing;
}
