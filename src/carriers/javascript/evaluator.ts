import { groupByKeys } from "../../base/group.js";
import type { Faults } from "../../base/source/faults.js";
import {
  type Comment,
  listNode,
  type MapEntry,
  mapNode,
  type Node,
  UNKNOWN,
} from "../../base/source/node.js";
import { parseTemplate } from "../../base/source/template.js";
import { ExpansionBudget } from "./expansion.js";
import type { Program } from "./program.js";
import { type Ast, type AstOf, propertyName, spanOf, unwrapped } from "./syntax.js";

/** After more changes than this, no key of an object is trusted. */
const MAX_TOLD_APART = 100;

const isKnownScalar = ({ value }: Node) => value !== UNKNOWN && (value === null || typeof value !== "object");

const unknown = (at: Ast, code: Node["code"] = [at]): Node => ({ value: UNKNOWN, span: spanOf(at), code });

/** Works out what expressions hold without running them. What it cannot know, it marks as unknown. */
export class Evaluator {
  /** The comments of the templates that it has met. */
  readonly comments: Comment[] = [];
  readonly budget: ExpansionBudget;
  readonly #program: Program;
  readonly #faults: Faults;
  readonly #known = new Map<Ast, Node | undefined>();
  /** The items that stand for any number of items. After one, no index can be trusted. */
  readonly #unknownSpreads = new WeakSet<Node>();
  readonly #firstSpreads = new WeakMap<readonly Node[], number>();
  /** The keys that an object sets to `undefined`. They are not in its entries, but a spread carries them. */
  readonly #undefinedKeys = new WeakMap<Node, readonly string[]>();

  constructor(program: Program, faults: Faults) {
    this.#program = program;
    this.#faults = faults;
    this.budget = new ExpansionBudget(program.text, faults);
  }

  /** The same expression always gives the same node, so a contract that is used twice is checked once. */
  evaluate(written: Ast): Node {
    const expression = unwrapped(written);
    if (!this.#known.has(expression)) {
      // Set first, so that a constant defined by itself ends as unknown.
      this.#known.set(expression, undefined);
      const node = this.#valueOf(expression);
      this.#known.set(expression, node && this.#afterMutations(node, expression));
    }
    const node = this.#known.get(expression);
    return node && node.value !== UNKNOWN ? node : unknown(written, node?.code);
  }

  /** What an expression was found to hold, if it has been met. */
  evaluated(expression: Ast): Node | undefined {
    return this.#known.get(expression);
  }

  #valueOf(node: Ast): Node | undefined {
    const span = spanOf(node);
    const { imports } = this.#program;
    switch (node.type) {
      case "Literal":
        return "regex" in node ? undefined : { value: node.value, span, syntax: "json" };
      case "Identifier":
        return this.#variable(node);
      case "ObjectExpression":
        return this.#object(node);
      case "ArrayExpression":
        return listNode(
          node.elements.flatMap((element) => this.#elements(element, node)),
          span,
        );
      case "MemberExpression":
        return this.#member(this.evaluate(node.object), this.#key(node.property, node.computed));
      case "UnaryExpression": {
        const { value } = this.evaluate(node.argument);
        return node.operator === "-" && typeof value === "number"
          ? { value: -value, span, syntax: "json" }
          : undefined;
      }
      case "BinaryExpression": {
        const [left, right] = [this.evaluate(node.left).value, this.evaluate(node.right).value];
        if (node.operator !== "+" || typeof left !== "string" || typeof right !== "string") return undefined;
        // Only what is added is paid for, or a long text written in many pieces would pay many times.
        this.budget.copy(left.length < right.length ? left : right, span);
        return { value: left + right, span };
      }
      case "TemplateLiteral": {
        const parts = node.expressions.map((part) => this.evaluate(part));
        if (!parts.every(isKnownScalar)) return undefined;
        const texts = parts.map((part) => String(part.value));
        for (const text of texts) this.budget.copy(text, span);
        const value = String.raw({ raw: node.quasis.map((quasi) => quasi.value.cooked ?? "") }, ...texts);
        return { value, span, syntax: parts.length === 0 ? "json" : undefined };
      }
      case "TaggedTemplateExpression":
        return imports.isContractTag(node.tag) ? this.#template(node.quasi) : undefined;
      case "CallExpression": {
        const given = imports.returnedArgument(node);
        return given && this.evaluate(given);
      }
      default:
        return undefined;
    }
  }

  /** What the program goes on to change is unknown: one key of an object if that can be told, or else all. */
  #afterMutations(node: Node, maker: Ast): Node {
    const [mutations, ...others] = this.#program.mutations.of(maker);
    if (!mutations) return node;
    if (!node.entries) return unknown(maker);
    const byKey = groupByKeys(
      others.length === 0 && mutations.length <= MAX_TOLD_APART ? mutations : [],
      ({ key }) => [key],
    );
    const changesAnyKey = maker.type !== "ObjectExpression" || byKey.size === 0 || byKey.has(undefined);
    const entries = new Map(node.entries);
    for (const name of changesAnyKey ? node.entries.keys() : mutations.flatMap(({ key }) => key ?? [])) {
      const site = (byKey.get(name) ?? mutations)[0]?.site ?? maker;
      entries.set(name, {
        key: entries.get(name)?.key ?? spanOf(site),
        node: unknown(site, [maker]),
        pinned: true,
      });
    }
    return { ...node, ...mapNode(entries, node.span), ...(changesAnyKey && { open: true, code: [maker] }) };
  }

  #variable(identifier: AstOf<"Identifier">): Node | undefined {
    const { scopes } = this.#program;
    if (!scopes.variableOf(identifier))
      return identifier.name === "undefined" ? { value: undefined, span: spanOf(identifier) } : undefined;
    const value = scopes.constantValue(identifier);
    if (!value) return undefined;
    const node = this.evaluate(value);
    // An unknown value is described by its name, which leads to all that is done to it.
    return node.value === UNKNOWN ? undefined : node;
  }

  #member({ entries, items }: Node, name: string | undefined): Node | undefined {
    if (name === undefined) return undefined;
    if (!items) return entries?.get(name)?.node;
    const spreadAt =
      this.#firstSpreads.get(items) ?? items.findIndex((item) => this.#unknownSpreads.has(item));
    this.#firstSpreads.set(items, spreadAt);
    const index = Number(name);
    return String(index) === name && (spreadAt < 0 || index < spreadAt) ? items[index] : undefined;
  }

  #key(key: Ast, computed: boolean): string | undefined {
    if (!computed) return propertyName(key, false);
    const node = this.evaluate(key);
    return isKnownScalar(node) ? String(node.value) : undefined;
  }

  #elements(element: Ast | null, list: Ast): readonly Node[] {
    if (element?.type !== "SpreadElement") return [element ? this.evaluate(element) : unknown(list)];
    const items = this.evaluate(element.argument).items;
    if (items) {
      this.budget.copy(items, spanOf(element));
      return items;
    }
    const rest = unknown(element);
    this.#unknownSpreads.add(rest);
    return [rest];
  }

  #object(object: AstOf<"ObjectExpression">): Node {
    const entries = new Map<string, MapEntry>();
    const written = new Map<string, AstOf<"Property">>();
    const properties: Ast[] = object.properties;
    const spreads = properties.some(({ type }) => type === "SpreadElement");
    const unknownKeys: Ast[] = [];
    const removed = new Set<string>();
    function remove(name: string): void {
      entries.delete(name);
      removed.add(name);
    }

    for (const property of properties) {
      const name = property.type === "Property" ? this.#key(property.key, property.computed) : undefined;
      if (property.type === "Property" && name !== undefined) {
        const [key, node] = [spanOf(property.key), this.evaluate(property.value)];
        const first = written.get(name);
        if (first) this.#faults.duplicateKey(name, spanOf(first.key), key);
        written.set(name, first ?? property);
        const pinned = spreads || property.computed || node.span.end !== property.range[1];
        if (node.value === undefined) remove(name);
        else entries.set(name, { key, node, pinned });
        continue;
      }
      const spread = property.type === "SpreadElement" ? this.evaluate(property.argument) : undefined;
      this.budget.copy({ length: entries.size + (spread?.entries?.size ?? 0) }, spanOf(property));
      if (!spread?.entries || spread.open) {
        // It may hold any key, and so replace any that came before.
        unknownKeys.push(property);
        for (const [earlier, { key, node }] of entries) {
          const code = node.value === UNKNOWN ? (node.code ?? []) : [written.get(earlier) ?? object];
          entries.set(earlier, { key, node: unknown(property, [...code, property]) });
        }
      }
      for (const [key, entry] of spread?.entries ?? []) entries.set(key, { ...entry, pinned: true });
      // `{ ...a, ...{ b: undefined } }` takes `b` away.
      for (const key of (spread && this.#undefinedKeys.get(spread)) ?? []) remove(key);
    }
    const undefinedKeys = [...removed].filter((name) => !entries.has(name));
    const node = {
      ...mapNode(entries, spanOf(object)),
      ...(unknownKeys.length > 0 && { open: true, code: [...unknownKeys, ...undefinedKeys] }),
    };
    this.#undefinedKeys.set(node, undefinedKeys);
    return node;
  }

  /** Offsets come from the program's text, because a template's cooked and raw strings have lost any CR. */
  #template({ range, quasis, expressions }: AstOf<"TemplateLiteral">): Node | undefined {
    // ESLint counts the `${` and `}` around a substitution as parts of the text beside it. Babel does not.
    const [opening, closing] = quasis[0]?.range[0] === range[0] ? [2, 1] : [0, 0];
    const substitutions = expressions.map((expression, index) => {
      const span = {
        start: (quasis[index]?.range[1] ?? 0) - opening,
        end: (quasis[index + 1]?.range[0] ?? 0) + closing,
      };
      const node = this.evaluate(expression);
      if (typeof node.value === "string") this.budget.copy(node.value, span);
      return { span, node };
    });
    const bounds = { start: range[0] + 1, end: range[1] - 1 };
    const { documents, comments, faults } = parseTemplate(this.#program.text, bounds, substitutions);
    this.comments.push(...comments);
    this.#faults.found.push(...faults);
    if (documents[1])
      this.#faults.found.push({ message: "a contract template holds one document", span: documents[1].span });
    return documents[0];
  }
}
