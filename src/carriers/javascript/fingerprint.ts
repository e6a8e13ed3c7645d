import type { Node } from "../../base/source/node.js";
import { isMethod, nameOf } from "./functions.js";
import { moduleLoadedBy, relativeToScript } from "./imports.js";
import type { Program } from "./program.js";
import {
  type Ast,
  descendantsOf,
  enclosing,
  type FunctionNode,
  isAst,
  isFunction,
  memberName,
  parentOf,
  patternAround,
  propertyName,
  unwrapped,
  writerOf,
} from "./syntax.js";

/** Nodes of the syntax tree, and text that counts as it is. */
export type Code = NonNullable<Node["code"]>;

/** In a fingerprint's `code`, it stands for the next import or contract. */
export const REFERENCE = "@";

/** A name that is taken from another module. "*" is the whole module. */
export interface Imported {
  readonly module: string;
  readonly name: string;
}

/** Code without its layout, comments or types. Two values with equal fingerprints are made in the same way. */
export interface Fingerprint {
  readonly code: string;
  /** What the code also depends on, in other files. */
  readonly imports: readonly Imported[];
  /** The functions whose arguments it depends on. Other files may call them. */
  readonly functions: readonly string[];
  /** The contracts that were left out of `code`, to be compared by their meaning. */
  readonly contracts: readonly Node[];
}

/** The fields of a node that can change what it does, apart from its children. */
const MEANING = [
  "name",
  "operator",
  "kind",
  "computed",
  "optional",
  "async",
  "generator",
  "prefix",
  "static",
];
const NOT_MEANING = /^(?:parent|comments|tokens|typeAnnotation|typeArguments|typeParameters|returnType)$/;

/** How much the fingerprints of one file may come to: this, and so much for each character of its text. */
const BUDGET = { fixed: 5_000_000, perCharacter: 100 };

/**
 * Many values can each depend on much of a file. Past a budget, each gets the fingerprint of the whole file,
 * which changes more often than it must, and never less.
 */
export function fingerprinter(program: Program) {
  let left = BUDGET.fixed + BUDGET.perCharacter * program.text.length;
  let whole: Fingerprint | undefined;
  return (code: Code, contractAt?: (node: Ast) => Node | undefined): Fingerprint => {
    if (left < 0 && code.length > 0) return (whole ??= digested(codeFingerprintOf([program.tree], program)));
    const fingerprint = codeFingerprintOf(code, program, contractAt);
    left -= fingerprint.code.length;
    return fingerprint;
  };
}

function digested(fingerprint: Fingerprint): Fingerprint {
  // Not imported: loading it would slow down the linter, which needs no fingerprint.
  return { ...fingerprint, code: process.getBuiltinModule("node:crypto").hash("sha256", fingerprint.code) };
}

/**
 * Describes some code together with all in its file that decides its value: the definitions of its names,
 * whatever changes them, and the calls that give it its parameters. `contractAt` picks out the contracts to list.
 */
function codeFingerprintOf(
  code: Code,
  program: Program,
  contractAt?: (node: Ast) => Node | undefined,
): Fingerprint {
  const { scopes, mutations, functions } = program;
  const words = code.filter((piece) => typeof piece === "string");
  const imports: Imported[] = [];
  const contracts: Node[] = [];
  const waiting = new Set(code.filter(isAst));
  const seen = new Map<object, number>();
  /** The functions whose parameters the code uses, and those whose effects it feels. */
  const [called, entered] = [new Set<FunctionNode>(), new Set<FunctionNode>()];
  /** The lists of calls whose arguments were added, and the lists of calls and mutations whose effects were. */
  const [passed, felt] = [new Set<object>(), new Set<object>()];
  const isNew = (subject: object) => !seen.has(subject) && seen.set(subject, seen.size);

  /** Methods of one name share their calls, which need to be added only once. */
  function newCallsOf(callable: FunctionNode, added: Set<object>): Ast[] {
    const lists = [functions.callsOf(callable), functions.callsGiven(callable)];
    return lists.filter((list) => !added.has(list) && added.add(list)).flat();
  }

  /** A statement takes effect under the conditions around it, and when its function is called and gets that far. */
  function addEffect(site: Ast): void {
    const callable = enclosing(site, isFunction);
    const isOutermost = (node: Ast) =>
      parentOf(node) === callable?.body || parentOf(node)?.type === "Program";
    waiting.add((callable?.expression ? callable.body : enclosing(site, isOutermost)) ?? site);
    if (!callable || entered.has(callable)) return;
    entered.add(callable);
    for (const statement of earlyExitsOf(callable)) waiting.add(statement);
    newCallsOf(callable, felt).forEach(addEffect);
  }

  function addMutations(maker: Ast): void {
    for (const list of mutations.of(maker).filter((one) => !felt.has(one))) {
      felt.add(list);
      for (const { site } of list) addEffect(site);
    }
  }

  function addDefinition(declaration: Ast): void {
    const top = patternAround(declaration);
    const holder = parentOf(top) ?? top;
    addMutations(top);
    if (isFunction(holder) && holder.id !== top) {
      waiting.add(top);
      // A function that was reached by way of a call has its arguments from that call.
      if (called.has(holder) || (seen.has(holder) && !isMethod(holder))) return;
      called.add(holder);
      for (const call of newCallsOf(holder, passed)) waiting.add(call);
      return;
    }
    waiting.add(holder);
    const loop = enclosing(holder, ({ type }) => type !== "VariableDeclaration");
    if (loop?.type === "ForOfStatement" || loop?.type === "ForInStatement") waiting.add(loop.right);
  }

  /** Adds the words for one node, and gives the nodes to describe next. */
  function describe(written: Ast): Ast[] {
    const node = behindConstants(written, program);
    const imported = importAt(node, program);
    // What is met again is named by its number, so that the work stays linear.
    const subject = imported && node.type === "Identifier" ? imported.maker : node;
    if (!isNew(subject)) {
      words.push(`#${String(seen.get(subject))}`);
      return [];
    }
    const contract = contractAt?.(node);
    if (contract) contracts.push(contract);
    else addMutations(imported?.maker ?? node);
    if (imported) imports.push({ module: imported.module, name: imported.name });
    if (contract ?? imported) {
      words.push(REFERENCE);
      return [];
    }

    const variable = scopes.variableOf(node);
    if (variable && isNew(variable)) {
      variable.declarations.forEach(addDefinition);
      for (const write of variable.writes) addEffect(writerOf(write) ?? write);
    }
    const owner = node.type === "ThisExpression" && enclosing(node, (above) => above.type === "ClassBody");
    if (owner) waiting.add(owner);

    const fields = node as unknown as Record<string, unknown>;
    const children = Object.keys(fields)
      .filter((key) => !NOT_MEANING.test(key))
      .flatMap((key) => fields[key])
      .filter(isAst);
    const traits = MEANING.map((key) => (isAst(fields[key]) ? undefined : fields[key]));
    words.push(JSON.stringify([node.type, children.length, textOf(node), traits]));
    return children;
  }

  for (const root of waiting) {
    const stack = [root];
    for (let node = stack.pop(); node; node = stack.pop())
      for (const child of describe(node)) stack.push(child);
  }
  const names = [...called, ...entered].flatMap((callable) => nameOf(callable) ?? []);
  return { code: words.join(" "), imports, functions: names, contracts };
}

/** A constant is only a name for its value, so giving it another name changes nothing. */
function behindConstants(written: Ast, { scopes, imports }: Program): Ast {
  const met = new Set<Ast>();
  let node = unwrapped(written);
  while (!met.has(node)) {
    met.add(node);
    node = unwrapped(scopes.constantValue(node) ?? imports.returnedArgument(node) ?? node);
  }
  return node;
}

/** What an expression takes from another module, and the node that `Mutations` knows it by. */
function importAt(node: Ast, program: Program): (Imported & { maker: Ast }) | undefined {
  if (node.type === "MemberExpression") {
    const [owner, name] = [behindConstants(node.object, program), memberName(node)];
    const whole = owner.type === "MemberExpression" ? undefined : importAt(owner, program);
    return whole?.name === "*" && name !== undefined ? { ...whole, name } : undefined;
  }
  // A file beside the script is as much a part of the program as one that it imports.
  const beside = relativeToScript(node);
  const loaded = beside?.type === "Literal" ? `./${String(beside.value)}` : moduleLoadedBy(node);
  if (loaded !== undefined) return { module: loaded, name: "*", maker: node };
  const [maker] = program.scopes.variableOf(node)?.declarations ?? [];
  const binding = maker && parentOf(maker);
  const statement = binding && parentOf(binding);
  if (!maker || !binding || statement?.type !== "ImportDeclaration") return undefined;
  const named = binding.type === "ImportSpecifier" ? propertyName(binding.imported, false) : undefined;
  const name = named ?? (binding.type === "ImportDefaultSpecifier" ? "default" : "*");
  return { module: statement.source.value, name, maker };
}

/** The statements of a function, apart from its last, that may return or throw. */
function earlyExitsOf(callable: FunctionNode): Ast[] {
  const body: Ast = callable.body;
  const isExit = (node: Ast) =>
    /^(Return|Throw)Statement$/.test(node.type) && enclosing(node, isFunction) === callable;
  const statements: Ast[] = body.type === "BlockStatement" ? body.body.slice(0, -1) : [];
  return statements.filter((statement) => descendantsOf(statement).some(isExit));
}

/** What a node says that is not in its children. A hole in a list is no node, but it moves what follows. */
function textOf(node: Ast): string | undefined {
  if (node.type === "TemplateElement") return node.value.raw;
  if ("elements" in node) return node.elements.map((element) => (element ? "x" : " ")).join("");
  return node.type === "Literal" ? `${typeof node.value} ${String(node.value)}` : undefined;
}
