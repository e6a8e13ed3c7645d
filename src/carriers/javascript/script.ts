import { Faults } from "../../base/source/faults.js";
import { type Comment, type Node, type Source, UNKNOWN, unreadable } from "../../base/source/node.js";
import { escapeRegExp } from "../../base/text/escape.js";
import { contractUses } from "./contracts.js";
import { type EnforcerCall, enforcerCalls } from "./enforcer-calls.js";
import { Evaluator } from "./evaluator.js";
import { exportedCode, type Fingerprint, fingerprintOf } from "./fingerprint.js";
import { RUNTIME, type Wrappers } from "./imports.js";
import { analyse, type Program } from "./program.js";
import { type Ast, unwrapped } from "./syntax.js";

/** What a source has only if it is code. */
export interface Script {
  /**
   * What each named variable or field is given as a contract, and each condition that chooses between two.
   * Unlike a document, such a value may be wholly unknown.
   */
  readonly slots: ReadonlyMap<string, Node>;
  readonly calls: readonly EnforcerCall[];
  /** For the `code` of some unknown values. */
  fingerprint(code: readonly (object | string)[]): Fingerprint;
  /** For a name that another file imports from this one. Contracts are left out, as they are compared anyway. */
  fingerprintOfExport(name: string): Fingerprint;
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
  const documents = new Set<Node>();
  const slots = new Map<string, Node[]>();
  const fill = (slot: string, node: Node) => slots.set(slot, [...(slots.get(slot) ?? []), node]);

  function take(written: Ast, shape: "one" | "many", slot: string): void {
    const expression = unwrapped(written);
    if (expression.type === "ConditionalExpression") {
      fill(slot, { ...evaluator.evaluate(expression), code: [expression.test] });
      take(expression.consequent, shape, `${slot}.?`);
      take(expression.alternate, shape, `${slot}.:`);
      return;
    }
    const node = evaluator.evaluate(expression);
    const members = node.entries
      ? Array.from(node.entries, ([key, entry]) => [key, entry.node] as const)
      : node.items?.entries();
    const isTemplate = expression.type === "TaggedTemplateExpression" && node.value !== UNKNOWN;
    if (shape === "one" || !members) add(node, slot, isTemplate);
    else for (const [key, member] of members) add(member, typeof key === "string" ? `${slot}.${key}` : slot);
  }

  /** What is wholly unknown is no document: it is checked where it is written. */
  function add(node: Node, slot: string, isTemplate = false): void {
    if (node.entries || isTemplate) documents.add(node);
    if (!slots.get(slot)?.includes(node)) fill(slot, node);
  }

  for (const { expression, shape, holder } of contractUses(program)) take(expression, shape, holder);
  const calls = enforcerCalls(program, evaluator);
  for (const document of documents) evaluator.budget.expand(document);

  const starts = new Set(Array.from(documents, ({ span }) => span.start));
  const isContract = (node: Ast) =>
    node.type === "ObjectExpression"
      ? starts.has(node.range[0])
      : node.type === "TaggedTemplateExpression" && program.imports.isContractTag(node.tag);
  return {
    text: program.text,
    documents: [...documents].sort((a, b) => a.span.start - b.span.start),
    comments: [...comments, ...evaluator.comments],
    faults: faults.found,
    script: {
      // Where several share a name, none of them can be told by it.
      slots: new Map(
        [...slots].flatMap(([slot, [only, ...others]]) =>
          only && others.length === 0 ? [[slot, only]] : [],
        ),
      ),
      calls,
      fingerprint: (code) => fingerprintOf(code, program),
      fingerprintOfExport(name) {
        const exported = exportedCode(name, program);
        const { code, imports } = fingerprintOf(exported.code, program, isContract);
        return { code, imports: [...imports, ...exported.imports] };
      },
    },
  };
}
