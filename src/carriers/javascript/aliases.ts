import { groupByKeys } from "../../base/group.js";
import { type CallSyntax, type Functions, isIndirect } from "./functions.js";
import type { Imports } from "./imports.js";
import type { Scopes } from "./scopes.js";
import {
  type Ast,
  dottedName,
  enclosing,
  type FunctionNode,
  isFunction,
  memberName,
  methodCalled,
  parentOf,
  propertyName,
  unwrapped,
} from "./syntax.js";

/** What makes a list or an object: a literal, a template or a call; or the name that it is imported or passed by. */
type Makers = readonly Ast[];

const GIVES_AN_ITEM = new Set(["at", "find", "findLast", "pop", "shift"]);
const GIVES_A_COPY = new Set([
  "concat",
  "entries",
  "filter",
  "flat",
  "slice",
  "toReversed",
  "toSorted",
  "values",
  "with",
]);
/** Past this many makers, those of an expression are merged into one, so that the work stays linear. */
const MAX_MAKERS = 50;
const GIVES_ITSELF = new Set(["reverse", "sort"]);

/** Works out which lists and objects an expression may stand for. When in doubt, it names too many. */
export class Aliases {
  /** One stand-in for all the makers that were too many to tell apart. */
  readonly merged: Ast;
  readonly #mergedMakers = new Set<Ast>();
  readonly #scopes: Scopes;
  readonly #imports: Imports;
  readonly #functions: Functions;
  /** What is put in a member or a class's field, by its name alone. */
  readonly #stored: ReadonlyMap<string | undefined, readonly Ast[]>;
  readonly #known = new Map<object, Map<string | undefined, Makers>>();
  readonly #returns: ReadonlyMap<Ast | undefined, readonly Ast[]>;

  constructor(tree: Ast, scopes: Scopes, imports: Imports, functions: Functions) {
    this.merged = tree;
    this.#scopes = scopes;
    this.#imports = imports;
    this.#functions = functions;
    this.#stored = groupByKeys(scopes.nodes, storedUnder);
    const returned = scopes.nodes.flatMap<Ast>(
      (node) => (node.type === "ReturnStatement" && node.argument) || [],
    );
    this.#returns = groupByKeys(returned, (value) => [enclosing(value, isFunction)]);
  }

  makersOf(written: Ast | null | undefined): Makers {
    if (!written) return [];
    const node = unwrapped(written);
    const variable = this.#scopes.variableOf(node);
    if (!variable) return this.#once(node, "", () => this.#makersOf(node));
    return this.#once(variable, "", () =>
      [...variable.declarations, ...variable.writes].flatMap((target) => this.#assignedTo(target)),
    );
  }

  /** The makers that have been merged so far, and all that they hold. */
  mergedMakers(): ReadonlySet<Ast> {
    for (const maker of this.#mergedMakers)
      for (const held of this.#members([maker])) this.#mergedMakers.add(held);
    return this.#mergedMakers;
  }

  #makersOf(node: Ast): Makers {
    switch (node.type) {
      case "ArrayExpression":
      case "ObjectExpression":
      case "TaggedTemplateExpression":
      case "NewExpression":
        return [node];
      case "MemberExpression": {
        const name = memberName(node);
        const stored = () => (this.#stored.get(name) ?? []).flatMap((value) => this.makersOf(value));
        return [
          ...this.#once(this.#stored, name, stored),
          ...this.#members(this.makersOf(node.object), name),
        ];
      }
      case "ConditionalExpression":
        return [...this.makersOf(node.consequent), ...this.makersOf(node.alternate)];
      case "LogicalExpression":
      case "AssignmentExpression":
        return [...this.makersOf(node.left), ...this.makersOf(node.right)];
      case "SequenceExpression":
        return this.makersOf(node.expressions.at(-1));
      case "CallExpression": {
        const { receiver, method = "" } = methodCalled(node) ?? {};
        const given = this.#imports.returnedArgument(node);
        if (given) return this.makersOf(given);
        if (GIVES_ITSELF.has(method)) return this.makersOf(receiver);
        if (GIVES_AN_ITEM.has(method)) return this.#members(this.makersOf(receiver));
        const callable = this.#functions.named(node.callee);
        return [node, ...(callable ? this.#returnedBy(callable) : [])];
      }
      default:
        return [];
    }
  }

  /** What is held under a key, or with no key under any. */
  #members(makers: Makers, key?: string): Makers {
    return makers.flatMap((maker) => this.#once(maker, key && `.${key}`, () => this.#membersOf(maker, key)));
  }

  #membersOf(maker: Ast, key: string | undefined): Makers {
    const held = (part: Ast | null, spreadKey?: string): Makers =>
      part?.type === "SpreadElement"
        ? this.#members(this.makersOf(part.argument), spreadKey)
        : this.makersOf(part);
    switch (maker.type) {
      case "ArrayExpression":
        return maker.elements.flatMap((element) => held(element));
      case "ObjectExpression":
        return maker.properties.flatMap((property: Ast) => {
          if (property.type !== "Property") return held(property, key);
          const name = propertyName(property.key, property.computed);
          return name === undefined || key === undefined || name === key ? held(property.value) : [];
        });
      case "RestElement": {
        const callable = parentOf(maker);
        return isFunction(callable) ? this.#passedTo(callable) : [];
      }
      case "TaggedTemplateExpression":
        // The parts of a template have no expressions of their own, so the whole stands for each.
        return [maker, ...maker.quasi.expressions.flatMap((part) => held(part))];
      default: {
        // Nothing is known of what the others hold, so again the whole stands for each part.
        const { receiver, method = "" } = methodCalled(maker) ?? {};
        const copies =
          maker.type === "CallExpression" &&
          (GIVES_A_COPY.has(method) || dottedName(maker.callee) === "Array.from");
        const copied = copies ? [receiver, ...maker.arguments].flatMap((one) => this.makersOf(one)) : [];
        return [maker, ...this.#members(copied)];
      }
    }
  }

  /** What a declaration, an assignment, a loop or a call puts into a name or a pattern. */
  #assignedTo(target: Ast): Makers {
    const parent = parentOf(target);
    const outer = parent && parentOf(parent);
    if (isFunction(parent))
      return [target, ...this.#passedTo(parent, (parent.params as Ast[]).indexOf(target))];
    switch (parent?.type) {
      case "VariableDeclarator":
        return parent.init || !outer ? this.makersOf(parent.init) : this.#assignedTo(outer);
      case "AssignmentExpression":
        return this.makersOf(parent.right);
      case "AssignmentPattern":
        return [...this.makersOf(parent.right), ...this.#assignedTo(parent)];
      case "ForOfStatement":
        return this.#members(this.makersOf(parent.right));
      case "ArrayPattern":
        return this.#members(this.#assignedTo(parent));
      case "Property":
        return outer ? this.#members(this.#assignedTo(outer), propertyName(parent.key, parent.computed)) : [];
      case "RestElement":
        if (isFunction(outer)) return [parent];
        return outer ? this.#assignedTo(outer) : [];
      default:
        return [target];
    }
  }

  #returnedBy(callable: FunctionNode): Makers {
    return this.#once(callable, "returned", () =>
      [callable.body, ...(this.#returns.get(callable) ?? [])].flatMap((result) => this.makersOf(result)),
    );
  }

  /** What a function is given at one position, or at any. */
  #passedTo(callable: FunctionNode, position?: number): Makers {
    const calls = this.#functions.callsOf(callable);
    const passedBy = (call: CallSyntax) => {
      const args: Ast[] = call.arguments;
      if (position !== undefined && !isIndirect(call) && args.every(({ type }) => type !== "SpreadElement"))
        return this.makersOf(args[position]);
      const all = args.flatMap((one) => this.makersOf(one.type === "SpreadElement" ? one.argument : one));
      return [...all, ...this.#members(all)];
    };
    const passed = this.#once(calls, String(position), () => calls.flatMap(passedBy));
    // The callback of `list.forEach` is given an item, its index and the list.
    const lists = this.#functions
      .callsGiven(callable)
      .flatMap((call) => this.makersOf(methodCalled(call)?.receiver));
    return [...passed, ...(position === 2 ? lists : position === 1 ? [] : this.#members(lists))];
  }

  /** Remembers an answer. While it is being worked out it is empty, so that a cycle ends. */
  #once(subject: object, question: string | undefined, work: () => Makers): Makers {
    const answers = this.#known.get(subject) ?? new Map<string | undefined, Makers>();
    if (!answers.has(question)) {
      this.#known.set(subject, answers.set(question, []));
      const makers = [...new Set(work())];
      if (makers.length > MAX_MAKERS) for (const maker of makers) this.#mergedMakers.add(maker);
      answers.set(question, makers.length > MAX_MAKERS ? [this.merged] : makers);
    }
    return answers.get(question) ?? [];
  }
}

/** The `b` of `a.b = value`, or of a class's `b = value`. */
function storedUnder(value: Ast): string[] {
  const parent = parentOf(value);
  const name =
    parent?.type === "PropertyDefinition" && parent.value === value
      ? propertyName(parent.key, parent.computed)
      : parent?.type === "AssignmentExpression" && parent.right === value
        ? memberName(parent.left)
        : undefined;
  return name === undefined ? [] : [name];
}
