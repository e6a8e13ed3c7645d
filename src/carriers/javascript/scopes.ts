import {
  type Ast,
  descendantsOf,
  enclosing,
  type Identifier,
  isFunction,
  parentOf,
  patternAround,
  writerOf,
} from "./syntax.js";

export interface Variable {
  readonly declarations: Identifier[];
  /** Each other place that names it, and those of them that give it a value. */
  readonly references: Identifier[];
  readonly writes: Identifier[];
}

const isVarScope = (node: Ast) => isFunction(node) || /^(Program|StaticBlock|TSModuleBlock)$/.test(node.type);
const isBlockScope = (node: Ast) =>
  isVarScope(node) || /^(Block|Switch|For(In|Of)?)Statement$/.test(node.type);

/**
 * What each name in a program stands for. ESLint's scope manager would serve only ESLint, and every host
 * must read a program alike.
 */
export class Scopes {
  /** Every node of the program. */
  readonly nodes: readonly Ast[];
  readonly #variables = new Map<Ast, Variable>();
  readonly #declared = new Map<Ast, Map<string, Variable>>();

  constructor(program: Ast) {
    this.nodes = descendantsOf(program);
    const identifiers = this.nodes.filter((node) => node.type === "Identifier").filter(namesVariable);
    for (const identifier of identifiers) {
      const scope = scopeDeclaring(identifier);
      if (scope) this.#declare(identifier, scope);
    }
    for (const identifier of identifiers) if (!this.#variables.has(identifier)) this.#resolve(identifier);
  }

  /** A global has none. */
  variableOf(identifier: Ast): Variable | undefined {
    return this.#variables.get(identifier);
  }

  /** The one value that a name is ever given, unless it is a part of something destructured. */
  soleValue(identifier: Ast): Ast | undefined {
    const { declarations = [], writes = [] } = this.variableOf(identifier) ?? {};
    if (writes.length > 1) return undefined;
    const declarators = declarations.map(parentOf);
    if (!declarators.every((one) => one?.type === "VariableDeclarator")) return undefined;
    const initial = declarators.flatMap<Ast>(({ init }) => init ?? []);
    if (initial.length + writes.length !== 1) return undefined;
    const assignment = writes[0] && parentOf(writes[0]);
    return assignment?.type === "AssignmentExpression" && assignment.operator === "="
      ? assignment.right
      : initial[0];
  }

  /** The value of a name that is given one where it is declared, and never another. */
  constantValue(identifier: Ast): Ast | undefined {
    const value = this.soleValue(identifier);
    const declarator = value && parentOf(value);
    if (declarator?.type !== "VariableDeclarator") return undefined;
    const statement = parentOf(declarator);
    if (statement?.type !== "VariableDeclaration" || statement.kind !== "var") return value;
    // Unlike a `const`, a `var` can be read when its line has not run.
    const block = enclosing(statement, ({ type }) => type !== "ExportNamedDeclaration") ?? statement;
    const alwaysRuns = block.type === "Program" || isFunction(parentOf(block));
    return alwaysRuns && declarator.range[0] <= identifier.range[0] ? value : undefined;
  }

  #declare(identifier: Identifier, scope: Ast): void {
    const variables = this.#declared.get(scope) ?? new Map<string, Variable>();
    const variable = variables.get(identifier.name) ?? { declarations: [], references: [], writes: [] };
    variable.declarations.push(identifier);
    this.#declared.set(scope, variables.set(identifier.name, variable));
    this.#variables.set(identifier, variable);
  }

  #resolve(identifier: Identifier): void {
    const scope = enclosing(identifier, (above) => this.#declared.get(above)?.has(identifier.name) === true);
    const variable = scope && this.#declared.get(scope)?.get(identifier.name);
    if (!variable) return;
    variable.references.push(identifier);
    if (writerOf(identifier)) variable.writes.push(identifier);
    this.#variables.set(identifier, variable);
  }
}

/** Not the `b` of `a.b` or `{ b: 1 }`, nor a label, nor a name that belongs to another module. */
function namesVariable(identifier: Identifier): boolean {
  const parent = (parentOf(identifier) ?? {}) as Partial<Record<string, unknown>>;
  // In `{ b }` and `import { b }`, some parsers give both roles to one node.
  if (parent.value === identifier || parent.local === identifier || parent.computed) return true;
  if (parent.type === "TSQualifiedName") return parent.left === identifier;
  return !["key", "property", "label", "imported", "exported", "meta"].some(
    (role) => parent[role] === identifier,
  );
}

/** The node within which an identifier declares its name, if it is a declaration. */
function scopeDeclaring(identifier: Identifier): Ast | undefined {
  const top = patternAround(identifier);
  const holder = parentOf(top);
  if (!holder) return undefined;
  if ((isFunction(holder) && (holder.params as Ast[]).includes(top)) || holder.type === "CatchClause")
    return holder;
  if (/^Import\w*Specifier$/.test(holder.type)) return enclosing(holder, isVarScope);
  if (!("id" in holder) || holder.id !== top || holder.type === "TSEnumMember") return undefined;
  if (holder.type === "FunctionExpression" || holder.type === "ClassExpression") return holder;
  const statement = parentOf(holder);
  const isVar = statement?.type === "VariableDeclaration" && statement.kind === "var";
  return enclosing(holder, isVar ? isVarScope : isBlockScope);
}
