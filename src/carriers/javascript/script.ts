import { Faults } from "../../base/source/faults.js";
import { type Comment, type Node, type Source, unreadable } from "../../base/source/node.js";
import { escapeRegExp } from "../../base/text/escape.js";
import { type EnforcerCall, enforcerCalls } from "./enforcer-calls.js";
import { Evaluator } from "./evaluator.js";
import { type Exported, Exports, type ImportedCall, importedCalls } from "./exports.js";
import { type Code, type Fingerprint, fingerprinter } from "./fingerprint.js";
import { RUNTIME, type Wrappers } from "./imports.js";
import { analyse, type Program } from "./program.js";
import { type Slot, slotsOf } from "./slots.js";
import type { Ast } from "./syntax.js";

/** What a source has only if it is code. */
export interface Script {
  readonly slots: readonly Slot[];
  readonly calls: readonly EnforcerCall[];
  /** With `contracts: "apart"`, the file's documents are listed rather than described. */
  fingerprint(code: Code, contracts?: "apart"): Fingerprint;
  /** The code behind a name that another file imports from this one, and the imports that it passes on. */
  exported(name: string): Exported;
  /** The calls of what is imported, each with where its function comes from. */
  importedCalls(): readonly ImportedCall[];
}

export type ScriptSource = Source & { readonly script?: Script };

/** Our names, or a `contract` tag where an expression may begin. The word alone ends too many sentences. */
const OUR_NAMES = String.raw`${RUNTIME}|\b(?:defineContract|ContractEnforcer|AgentContract)\b|(?:^|[=(,:?;[>]|return|default)\s{0,80}contract\s*\x60`;

/** A test that spares most files the parser. */
export function mayHoldContract({ functions, tags }: Wrappers): (content: string | Buffer) => boolean {
  const wrappers = [...functions, ...tags].map((name) => name.slice(name.lastIndexOf(".") + 1));
  const pattern = new RegExp([OUR_NAMES, ...wrappers.map(escapeRegExp)].join("|"), "m");
  // Searching the bytes is much faster than decoding them.
  const clues = [RUNTIME, "ontract", ...wrappers];
  return (content) => clues.some((clue) => content.includes(clue)) && pattern.test(content.toString());
}

/** The contracts in a program. ESLint and Babel each bring their own tree, and all else is shared. */
export function readScript(
  text: string,
  tree: Ast,
  comments: readonly Comment[],
  wrappers: Wrappers,
): ScriptSource {
  const faults = new Faults(text);
  let source: ScriptSource | undefined;
  try {
    faults.collect(() => (source = readProgram(analyse(text, tree, wrappers), comments, faults)));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    faults.found.push({ message: "the code is nested too deeply to be read", span: { start: 0, end: 0 } });
  }
  return source ?? unreadable(text, faults.found);
}

function readProgram(program: Program, comments: readonly Comment[], faults: Faults): ScriptSource {
  const evaluator = new Evaluator(program, faults);
  const slots = slotsOf(program, evaluator);
  const calls = enforcerCalls(program, evaluator);
  const documents = new Set(slots.flatMap(({ node, isDocument }) => (isDocument && node ? node : [])));
  for (const document of documents) evaluator.budget.expand(document);

  function documentAt(expression: Ast): Node | undefined {
    const isLiteral =
      expression.type === "ObjectExpression" || expression.type === "TaggedTemplateExpression";
    const node = isLiteral ? evaluator.evaluated(expression) : undefined;
    return node && documents.has(node) ? node : undefined;
  }
  const codeFingerprintOf = fingerprinter(program);
  let exports: Exports | undefined;
  let imported: ImportedCall[] | undefined;
  return {
    text: program.text,
    documents: [...documents].sort((a, b) => a.span.start - b.span.start),
    comments: [...comments, ...evaluator.comments],
    faults: faults.found,
    script: {
      slots,
      calls,
      fingerprint: (code, contracts) => codeFingerprintOf(code, contracts && documentAt),
      exported: (name) => (exports ??= new Exports(program)).named(name),
      importedCalls: () => (imported ??= importedCalls(program)),
    },
  };
}
