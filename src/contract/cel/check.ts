// What can be said of an expression before any call.
import type { ASTNode } from "@marcbachmann/cel-js";
import { Environment } from "@marcbachmann/cel-js/evaluator";
import { quote, shorten } from "../../base/text/escape.js";
import { ARITHMETIC_OPERATORS } from "./arithmetic.js";
import { MACROS } from "./macros.js";
import { compilePattern, isJavaScriptPattern } from "./patterns.js";
import { isAbsoluteSomewhere } from "./places.js";
import { CONSTANTS, DURATION, TIMESTAMP } from "./standard.js";
import { childrenOf, isCallOf, literalText, nodesOf } from "./tree.js";

/** Why an expression can never be evaluated. */
export interface Flaw {
  readonly cause: string;
  readonly help?: string;
  /** Set if the cause is a pattern that only JavaScript accepts. */
  readonly pattern?: string;
}

export type Checked = { readonly tree: ASTNode; readonly flaw?: undefined } | { readonly flaw: Flaw };

/** The types that an expression may have for each use. An argument's type is `dyn`. */
const USES = {
  test: { types: ["dyn", "bool"], needed: "true or false" },
  measure: { types: ["dyn", "int", "uint", "double", "string"], needed: "a number or text" },
};
export type Use = keyof typeof USES;

/** The words that cannot stand for an argument of that name. */
export const CEL_WORDS: ReadonlySet<string> = new Set([
  ...CONSTANTS,
  ...`true false null in as break const continue else for function if import let loop package namespace return
  var void while prototype optional cel`.split(/\s+/),
]);

/** A chain such as `a || b || c` is a level deeper for each operator, and the evaluator recurses. */
const MAX_DEPTH = 1000;

let environment: Environment | undefined;

/** It only parses and checks types, so what we add to cel-js needs a signature here and no body. */
function createEnvironment(): Environment {
  const unused = () => null;
  const created = new Environment({ unlistedVariablesAreDyn: true })
    .registerFunction("within(string, string): bool", unused)
    .registerFunction("host(string): string", unused)
    .registerFunction("user(): string", unused)
    .registerFunction("int(uint): int", unused)
    .registerFunction(`int(${TIMESTAMP}): int`, unused)
    .registerFunction(`string(${TIMESTAMP}): string`, unused)
    .registerFunction(`string(${DURATION}): string`, unused)
    .registerFunction(`timestamp(${TIMESTAMP}): ${TIMESTAMP}`, unused)
    .registerFunction(`duration(${DURATION}): ${DURATION}`, unused)
    .registerOperator("int == double", unused)
    .registerOperator("double % double: double", unused);
  for (const operator of ARITHMETIC_OPERATORS) {
    created.registerOperator(`int ${operator} double: double`, unused);
    created.registerOperator(`double ${operator} int: double`, unused);
  }
  return created;
}

export function check(source: string, use: Use): Checked {
  let program;
  try {
    program = (environment ??= createEnvironment()).parse(source);
  } catch (error) {
    return { flaw: syntaxFlaw(error, source) };
  }
  const tree = program.ast;
  if (isTooDeep(tree)) return { flaw: { cause: `it is more than ${MAX_DEPTH} operators deep` } };

  const nodes = nodesOf(tree);
  const { type = "", error } = program.check();
  const word = misusedWord(nodes, error !== undefined);
  if (word !== undefined) return { flaw: reserved(word) };
  if (error) return { flaw: typeFlaw(error) };
  const { types, needed } = USES[use];
  if (!types.includes(type))
    return { flaw: { cause: `its result has the type ${type}, and must be ${needed}` } };
  const flaw = nodes.map(literalFlaw).find(Boolean);
  return flaw ? { flaw } : { tree };
}

function isTooDeep(tree: ASTNode): boolean {
  let level: readonly ASTNode[] = [tree];
  for (let depth = 0; depth <= MAX_DEPTH && level.length > 0; depth++) level = level.flatMap(childrenOf);
  return level.length > 0;
}

/** One of CEL's own names, where the author must have meant an argument. */
function misusedWord(nodes: readonly ASTNode[], illTyped: boolean): string | undefined {
  const locals = new Set<unknown>();
  for (const node of nodes) {
    if (node.op !== "rcall" || !(MACROS.has(node.args[0]) || node.args[0] === "bind")) continue;
    locals.add(node.args[2][0]?.args);
    if (node.args[0] === "bind") locals.add("cel");
  }
  // Beside `type(x)`, a name such as `string` is meant as CEL's.
  const aboutTypes = nodes.some((node) => isCallOf("type", node));
  const names = nodes.flatMap((node) => (node.op === "id" && !locals.has(node.args) ? [node.args] : []));
  return names.find((name) => CEL_WORDS.has(name) && (!aboutTypes || (illTyped && name === "type")));
}

const reserved = (word: string): Flaw => ({
  cause: `${quote(word)} is one of CEL's own words`,
  help: `write args.${word} for the argument of that name`,
});

/** The fields of a cel-js error that we read. */
interface CelError {
  readonly code?: string;
  readonly summary?: string;
  readonly range?: { readonly start: number; readonly end: number };
}

function syntaxFlaw(error: unknown, source: string): Flaw {
  const { code, summary, range } = error as CelError;
  if (!range) return { cause: "it is nested too deeply" };
  if (code === "limit_exceeded" || code === "invalid_macro_argument") return { cause: String(summary) };
  const rest = source.slice(range.start);
  // In prose such as "for large refunds", another word follows the reserved one.
  if (code === "reserved_identifier" && !/^\w+\s+(?!in\b)\w/.test(rest))
    return reserved(source.slice(range.start, range.end));
  return {
    cause: rest.trim() === "" ? "it ends too soon" : `CEL cannot read it from ${quote(shorten(rest, 30))}`,
  };
}

function typeFlaw({ code, summary = "" }: CelError): Flaw {
  if (code === "invalid_macro_argument" && summary.startsWith("has()"))
    return { cause: "has() takes a field", help: "write has(args.name) to test for an argument" };
  const cause = summary
    .replace(/^[A-Z]/, (letter) => letter.toLowerCase())
    .replace(/^no such overload: (.*)/s, "CEL has no operator for $1")
    .replace(/^found no matching overload for '(.*)'$/s, "CEL has no function $1");
  return { cause: shorten(cause) };
}

function literalFlaw(node: ASTNode): Flaw | undefined {
  // cel-js keeps only one byte of such a character.
  if (node.args instanceof Uint8Array && /[\x80-\uffff]/.test(node.input.slice(node.start, node.end)))
    return { cause: "a bytes literal is not ASCII", help: 'write bytes("…"), or an escape for each byte' };
  const text = literalText(childrenOf(node)[1]);
  if (text === undefined) return undefined;
  if (isCallOf("matches", node) && !compilePattern(text)) return patternFlaw(text);
  if (isCallOf("within", node) && !isAbsoluteSomewhere(text))
    return {
      cause: `the folder ${quote(text)} is not absolute`,
      help: "write it from the root, such as /srv/data",
    };
  return undefined;
}

function patternFlaw(pattern: string): Flaw {
  if (!isJavaScriptPattern(pattern))
    return { cause: `${quote(pattern)} is not a regular expression`, help: "write it in RE2's syntax" };
  return {
    cause: `RE2 does not accept the pattern ${quote(pattern)}`,
    help: "write it for RE2, which has no lookaround or backreference: `!name.matches(…)` can stand for `(?!…)`",
    pattern,
  };
}
