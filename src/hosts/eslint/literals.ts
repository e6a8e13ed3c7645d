import { Faults } from "../../base/source/faults.js";
import {
  type Comment,
  type MapEntry,
  type Fault,
  listNode,
  mapNode,
  type Node,
  type Span,
  UNKNOWN,
} from "../../base/source/node.js";
import { parseTemplate } from "../../base/source/template.js";
import { isListed, isOurs } from "./imports.js";
import {
  type Ast,
  type AstOf,
  type Code,
  dottedName,
  isMutated,
  propertyName,
  soleValue,
  unwrapped,
  variableOf,
} from "./scope.js";
import type { Settings } from "./settings.js";

export const spanOf = ({ range: [start, end] }: { range: [number, number] }): Span => ({ start, end });

const isKnownScalar = ({ value }: Node) => value !== UNKNOWN && (value === null || typeof value !== "object");

/** Works out what expressions hold without running them. What it cannot know, it marks as unknown. */
export class Evaluator {
  /** The comments and faults of the templates that it has met. */
  readonly comments: Comment[] = [];
  readonly faults: Fault[] = [];
  readonly #code: Code;
  readonly #settings: Settings;
  readonly #known = new Map<Ast, Node | undefined>();

  constructor(code: Code, settings: Settings) {
    this.#code = code;
    this.#settings = settings;
  }

  /** The same expression always gives the same node, so a contract that is used twice is checked once. */
  evaluate(written: Ast): Node {
    const expression = unwrapped(written);
    if (!this.#known.has(expression)) {
      // Set first, so that a constant defined by itself ends as unknown.
      this.#known.set(expression, undefined);
      this.#known.set(expression, this.#work(expression));
    }
    const node = this.#known.get(expression);
    return node && node.value !== UNKNOWN ? node : { value: UNKNOWN, span: spanOf(written) };
  }

  isContractTag(tag: Ast): boolean {
    return isOurs(this.#code, tag, "contract") || isListed(this.#code, tag, this.#settings.tags);
  }

  #work(node: Ast): Node | undefined {
    const span = spanOf(node);
    switch (node.type) {
      case "Literal":
        return "regex" in node ? undefined : { value: node.value, span, syntax: "json" };
      case "Identifier":
        return this.#variable(node);
      case "ObjectExpression":
        return this.#object(node);
      case "ArrayExpression":
        return listNode(
          node.elements.flatMap((element) => this.#elements(element, span)),
          span,
        );
      case "MemberExpression": {
        const name = this.#key(node.property, node.computed);
        const { entries, items } = this.evaluate(node.object);
        return name === undefined ? undefined : (entries?.get(name)?.node ?? items?.[Number(name)]);
      }
      case "UnaryExpression": {
        const { value } = this.evaluate(node.argument);
        return node.operator === "-" && typeof value === "number"
          ? { value: -value, span, syntax: "json" }
          : undefined;
      }
      case "BinaryExpression": {
        const [left, right] = [this.evaluate(node.left).value, this.evaluate(node.right).value];
        return node.operator === "+" && typeof left === "string" && typeof right === "string"
          ? { value: left + right, span }
          : undefined;
      }
      case "TemplateLiteral": {
        const parts = node.expressions.map((part) => this.evaluate(part));
        const value = String.raw(
          { raw: node.quasis.map((quasi) => quasi.value.cooked ?? "") },
          ...parts.map((part) => (isKnownScalar(part) ? part.value : "")),
        );
        return parts.every(isKnownScalar)
          ? { value, span, syntax: parts.length === 0 ? "json" : undefined }
          : undefined;
      }
      case "TaggedTemplateExpression":
        return this.isContractTag(node.tag) ? this.#template(node.quasi) : undefined;
      case "CallExpression": {
        const givesItBack =
          dottedName(node.callee) === "Object.freeze" || isOurs(this.#code, node.callee, "defineContract");
        return givesItBack && node.arguments[0] ? this.evaluate(node.arguments[0]) : undefined;
      }
      default:
        return undefined;
    }
  }

  #variable(identifier: AstOf<"Identifier">): Node | undefined {
    const variable = variableOf(this.#code, identifier);
    if (!variable)
      return identifier.name === "undefined" ? { value: undefined, span: spanOf(identifier) } : undefined;
    const value = soleValue(variable);
    const holder: Ast | undefined = value?.parent;
    // One that is assigned after its declaration may not have been yet.
    return value && holder?.type === "VariableDeclarator" && !isMutated(variable)
      ? this.evaluate(value)
      : undefined;
  }

  #key(key: Ast, computed: boolean): string | undefined {
    if (!computed) return propertyName(key, false);
    const node = this.evaluate(key);
    return isKnownScalar(node) ? String(node.value) : undefined;
  }

  #elements(element: Ast | null, list: Span): readonly Node[] {
    if (element?.type !== "SpreadElement")
      return [element ? this.evaluate(element) : { value: UNKNOWN, span: list }];
    return this.evaluate(element.argument).items ?? [{ value: UNKNOWN, span: spanOf(element) }];
  }

  #object(object: AstOf<"ObjectExpression">): Node {
    const entries = new Map<string, MapEntry>();
    const written = new Map<string, Span>();
    const faults = new Faults(this.#code.text);
    const properties: Ast[] = object.properties;
    const spreads = properties.some(({ type }) => type === "SpreadElement");
    let open = false;

    for (const property of properties) {
      const name = property.type === "Property" ? this.#key(property.key, property.computed) : undefined;
      if (property.type === "Property" && name !== undefined) {
        const [key, node] = [spanOf(property.key), this.evaluate(property.value)];
        const first = written.get(name);
        if (first) faults.collect(() => faults.duplicateKey(name, first, key));
        written.set(name, first ?? key);
        const pinned = spreads || property.computed || node.span.end !== property.range[1];
        if (node.value === undefined) entries.delete(name);
        else entries.set(name, { key, node, pinned });
        continue;
      }
      const spread = property.type === "SpreadElement" ? this.evaluate(property.argument) : undefined;
      if (!spread?.entries || spread.open) {
        // It may hold any key, and so replace any that came before.
        open = true;
        for (const [earlier, { key }] of entries)
          entries.set(earlier, { key, node: { value: UNKNOWN, span: spanOf(property) } });
      }
      for (const [key, entry] of spread?.entries ?? []) entries.set(key, { ...entry, pinned: true });
    }
    this.faults.push(...faults.found);
    return { ...mapNode(entries, spanOf(object)), open };
  }

  /** Offsets come from the program's text, because a template's cooked and raw strings have lost any CR. */
  #template({ range, quasis, expressions }: AstOf<"TemplateLiteral">): Node | undefined {
    const substitutions = expressions.map((expression, index) => ({
      // Each part of a template includes the `${` after it and the `}` before it.
      span: { start: (quasis[index]?.range[1] ?? 0) - 2, end: (quasis[index + 1]?.range[0] ?? 0) + 1 },
      node: this.evaluate(expression),
    }));
    const { documents, comments, faults } = parseTemplate(
      this.#code.text,
      { start: range[0] + 1, end: range[1] - 1 },
      substitutions,
    );
    this.comments.push(...comments);
    this.faults.push(...faults);
    if (documents[1])
      this.faults.push({ message: "a contract template holds one document", span: documents[1].span });
    return documents[0];
  }
}
