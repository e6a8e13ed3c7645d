import { moduleLoadedBy } from "./imports.js";
import type { Program } from "./program.js";
import {
  type Ast,
  enclosing,
  isAst,
  isFunction,
  parentOf,
  patternAround,
  propertyName,
  unwrapped,
  writerOf,
} from "./syntax.js";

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

/**
 * Describes some code together with all in its file that decides its value: the definitions of its names,
 * whatever changes them, and the calls that give it its parameters. `isComparedApart` picks out what is
 * compared for its own sake, and so is left out.
 */
export function fingerprintOf(
  code: readonly (object | string)[],
  { scopes, mutations }: Program,
  isComparedApart: (node: Ast) => boolean = () => false,
): Fingerprint {
  const words = code.filter((piece) => typeof piece === "string");
  const imports: Imported[] = [];
  const waiting = new Set(code.filter(isAst));
  const seen = new Map<object, number>();
  const called = new Set<Ast>();
  const isNew = (subject: object) => !seen.has(subject) && seen.set(subject, seen.size);

  /** A statement takes effect under the conditions around it, and when its function is called. */
  function addEffect(site: Ast): void {
    const callable = enclosing(site, isFunction);
    const isOutermost = (node: Ast) =>
      parentOf(node) === callable?.body || parentOf(node)?.type === "Program";
    waiting.add((callable?.expression ? callable.body : enclosing(site, isOutermost)) ?? site);
    if (!callable || called.has(callable)) return;
    called.add(callable);
    scopes.usesOf(callable).forEach(addEffect);
  }

  function addDefinition(declaration: Ast): void {
    const top = patternAround(declaration);
    const holder = parentOf(top) ?? top;
    for (const { site } of mutations.of(top)) addEffect(site);
    const statement = parentOf(holder);
    const loop = statement && parentOf(statement);
    if (statement?.type === "ImportDeclaration") {
      const name = holder.type === "ImportSpecifier" ? propertyName(holder.imported, false) : undefined;
      const whole = holder.type === "ImportDefaultSpecifier" ? "default" : "*";
      imports.push({ module: statement.source.value, name: name ?? whole });
    } else if (isFunction(holder) && holder.id !== top) {
      for (const node of [top, ...scopes.usesOf(holder)]) waiting.add(node);
    } else {
      waiting.add(holder);
      if (loop?.type === "ForOfStatement" || loop?.type === "ForInStatement") waiting.add(loop.right);
    }
  }

  function describe(written: Ast): Ast[] {
    const node = unwrapped(written);
    // A node that is met again is named by its number, so that the work stays linear.
    if (!isNew(node)) {
      words.push(`#${String(seen.get(node))}`);
      return [];
    }
    if (isComparedApart(node)) return [];
    for (const { site } of mutations.of(node)) addEffect(site);
    const module = moduleLoadedBy(node);
    if (module !== undefined) {
      imports.push({ module, name: "*" });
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
  return { code: words.join(" "), imports };
}

function textOf(node: Ast): string | undefined {
  if (node.type === "TemplateElement") return node.value.raw;
  return node.type === "Literal" ? `${typeof node.value} ${String(node.value)}` : undefined;
}

/** The code behind one export of a module, or behind all of them, and the exports that it passes on. */
export function exportedCode(name: string, { scopes }: Program): { code: Ast[]; imports: Imported[] } {
  const [code, imports]: [Ast[], Imported[]] = [[], []];
  const isWanted = (exported: Ast | null) =>
    name === "*" || (exported && propertyName(exported, false) === name);
  for (const node of scopes.nodes) {
    const statement = parentOf(node);
    if (node.type === "ExportDefaultDeclaration" && (name === "default" || name === "*")) {
      code.push(node.declaration);
    } else if (node.type === "ExportAllDeclaration" && (!node.exported || isWanted(node.exported))) {
      imports.push({ module: node.source.value, name: node.exported ? "*" : name });
    } else if (node.type === "ExportSpecifier" && isWanted(node.exported)) {
      const source = statement?.type === "ExportNamedDeclaration" ? statement.source : undefined;
      if (source) imports.push({ module: source.value, name: propertyName(node.local, false) ?? "*" });
      else code.push(node.local);
    } else if (node.type === "Identifier" && scopes.variableOf(node)?.declarations[0] === node) {
      const holder = enclosing(
        parentOf(patternAround(node)) ?? node,
        (above) => above.type !== "VariableDeclaration",
      );
      if (holder?.type === "ExportNamedDeclaration" && isWanted(node)) code.push(node);
    } else if (
      node.type === "Identifier" &&
      /^(module|exports)$/.test(node.name) &&
      !scopes.variableOf(node)
    ) {
      // CommonJS has no list of exports, so each statement that may add one counts.
      code.push(enclosing(node, (above) => above.type.endsWith("Statement")) ?? node);
    }
  }
  return { code, imports };
}
