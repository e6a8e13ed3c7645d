/** The bounds that a tool's schema puts on its parameters: in JSON Schema, in Zod, or in Python's type hints. */
import type { Bounds } from "../../model.js";
import { type Term, unordered } from "../../terms.js";
import { spend } from "../evaluate/budget.js";
import { nameOf } from "../evaluate/functions.js";
import { elementsOf, entriesOf, externalBasesOf, lineageOf, option, stringsOf } from "../evaluate/members.js";
import { chainOf, listOf, NOTHING, optionsOf, union } from "../evaluate/values.js";
import type { Call, Class, Closure, Dict, Opaque, Origin, Value } from "../evaluate/values.js";
import type { Node } from "../ir.js";
import { isPlainPattern } from "../plain-pattern.js";
import type { Describer } from "./describer.js";
import { nameAt } from "./names.js";

const MAX_DEPTH = 6;

/** Each bound, and the keywords and methods that set it. A least length only refuses empty text, and is none. */
const BOUNDS: readonly (readonly [string, RegExp])[] = [
  [
    "maximum",
    /^(?:max|le|lte?|length|(?:exclusiveM|m)aximum|max_?(?:length|items|value)|negative|nonpositive)$/i,
  ],
  ["minimum", /^(?:min|ge|gte?|(?:exclusiveM|m)inimum|minValue|positive|nonnegative)$/],
  ["pattern", /^(?:pattern|regex|format|email|url|uuid|startsWith|endsWith|includes|refine|superRefine)$/],
];

/** Types that hold no text, and types that hold any. */
const [SCALAR, OPEN] = [
  /^(?:number|int|integer|bigint|float|bool|boolean|conint|confloat)$/,
  /^(?:string|str|any|unknown|record|dict|object)$/i,
];

/** The name of a JavaScript regular expression is its text. */
const holdsPlainPattern = (value: Value) =>
  optionsOf(value)
    .map((known) =>
      known.kind === "literal" ? String(known.value) : known.kind === "opaque" ? known.name : "",
    )
    .every((text) => isPlainPattern(text)) && value !== NOTHING;

const isNamed = (node: Node, name: RegExp) => node.op !== "call" && name.test(nameAt(node));

export class ParameterReader {
  readonly #describer: Describer;
  readonly #at: Origin;
  readonly #found = new Map<string, Map<string, Term[]>>();
  readonly plain = new Set<string>();
  readonly #scalar = new Set<string>();
  readonly #open = new Set<string>();

  constructor(describer: Describer, at: Origin) {
    this.#describer = describer;
    this.#at = at;
  }

  /** Nothing, if no parameter could be read. */
  get parameters(): Map<string, Bounds> | undefined {
    this.#found.delete("");
    const bounds = (terms: Map<string, Term[]>) =>
      new Map(Array.from(terms, ([name, values]) => [name, unordered(values)]));
    return this.#found.size > 0
      ? new Map(Array.from(this.#found, ([path, terms]) => [path, bounds(terms)]))
      : undefined;
  }

  /** The parameters that take only numbers, booleans or the values of an enum. */
  get closed(): Set<string> {
    const isClosed = (path: string) =>
      !this.#open.has(path) && (this.#scalar.has(path) || this.#found.get(path)?.has("enum"));
    return new Set([...this.#found.keys()].filter(isClosed));
  }

  #type(path: string, name: string): void {
    if (SCALAR.test(name)) this.#scalar.add(path);
    else if (OPEN.test(name)) this.#open.add(path);
  }

  schema(schema: Value, path = "", depth = 0): void {
    spend();
    this.#boundsAt(path);
    for (const known of depth < MAX_DEPTH ? optionsOf(schema) : []) {
      if (known.kind === "list") this.schema(union(elementsOf(known, this.#at)), path, depth + 1);
      else if (known.kind === "dict") this.#object(known, path, depth);
      else if (known.kind === "class") this.#class(known, path, depth);
      else if (known.kind === "call" || known.kind === "opaque") this.#chain(known, path, depth);
    }
  }

  signature(code: Closure): void {
    const { parameters, annotations } = code.node.code();
    const hints = annotations?.() ?? [];
    for (const [index, parameter] of parameters.entries()) {
      const path = nameOf(parameter) ?? "";
      this.#hint(hints[index], code, path, 0);
      if (parameter.op === "either") this.#field(parameter.parts[1], code, path);
    }
  }

  #boundsAt(path: string): Map<string, Term[]> {
    const bounds = this.#found.get(path) ?? new Map<string, Term[]>();
    this.#found.set(path, bounds);
    return bounds;
  }

  #add(path: string, bound: string, term: Term): void {
    const bounds = this.#boundsAt(path);
    bounds.set(bound, [...(bounds.get(bound) ?? []), term]);
  }

  /** `max(100)` and `le=100` are both the maximum 100. `positive()` and `url()` stand for themselves. */
  #bound(path: string, keyword: string, value: Value): void {
    const [bound] = BOUNDS.find(([, names]) => names.test(keyword)) ?? [];
    if (keyword === "uuid" || (/^(?:pattern|regex)$/.test(keyword) && holdsPlainPattern(value)))
      this.plain.add(path);
    const isBare = value === NOTHING || /^(?:(?:non)?(?:positive|negative)|email|url|uuid)$/.test(keyword);
    if (bound) this.#add(path, bound, isBare ? keyword : this.#describer.term(value, this.#at, "validator"));
  }

  #choices(path: string, choices: Value): void {
    const values = optionsOf(choices).flatMap((known) =>
      known.kind === "list"
        ? elementsOf(known, this.#at)
        : known.kind === "dict" || known.kind === "class"
          ? entriesOf(known).map(({ value }) => value)
          : [known],
    );
    for (const known of optionsOf(union(values)))
      if (known.kind !== "function") this.#add(path, "enum", this.#describer.term(known, this.#at));
  }

  #members(shape: Value, path: string, depth: number): void {
    for (const { key, value } of entriesOf(shape))
      for (const name of stringsOf(key))
        this.schema(value, path ? `${path}.${name.value}` : name.value, depth + 1);
  }

  #object(object: Dict, path: string, depth: number): void {
    const isJsonSchema = optionsOf(
      option(
        object,
        "type",
        "enum",
        "properties",
        "anyOf",
        "oneOf",
        "maximum",
        "minimum",
        "maxLength",
        "maxItems",
      ),
    ).some(({ kind }) => kind !== "call");
    if (!isJsonSchema) {
      this.#members(object, path, depth);
      return;
    }
    for (const { key, value } of entriesOf(object)) {
      const keyword = stringsOf(key)[0]?.value ?? "";
      if (keyword === "properties") this.#members(value, path, depth);
      else if (keyword === "enum" || keyword === "const") this.#choices(path, value);
      else if (keyword === "type" && !object.fields.has("enum") && !object.fields.has("const"))
        for (const type of stringsOf(union([value, ...elementsOf(value, this.#at)])))
          this.#type(path, type.value);
      else if (keyword === "items") this.schema(value, `${path}[]`, depth + 1);
      else if (/^(?:any|one|all)Of$/.test(keyword)) this.schema(value, path, depth + 1);
      else this.#bound(path, keyword, value);
    }
  }

  /** `z.number().max(100).optional()`, `jsonSchema({ … })`, or a name for `Literal["a", "b"]`. */
  #chain(value: Call | Opaque, path: string, depth: number): void {
    const chain = chainOf(value);
    const isNumber = chain.some(({ name }) => /^(?:number|int|bigint)$/.test(name));
    for (const link of chain) {
      this.#type(path, link.name);
      if (link.kind !== "call") {
        if (link.name === "Literal") this.#choices(path, union(link.operands ?? []));
        else if (link.operands) this.schema(union(link.operands), path, depth + 1);
        continue;
      }
      const [first = NOTHING] = link.args;
      if (/^(?:enum|nativeEnum|literal|picklist)$/.test(link.name)) this.#choices(path, first);
      else if (/^(?:(?:strict|loose)?object|extend)$/i.test(link.name)) this.#members(first, path, depth);
      else if (link.name === "array") this.schema(first, `${path}[]`, depth + 1);
      else if (BOUNDS.some(([, names]) => names.test(link.name))) {
        if (isNumber || link.name !== "min") this.#bound(path, link.name, first);
      } else if (!/^(?:describe|default|meta|catch|pick|omit)$/.test(link.name))
        this.schema(listOf([...link.args]), path, depth + 1);
    }
  }

  /** An enum, or a Pydantic model. */
  #class(made: Class, path: string, depth: number): void {
    if (externalBasesOf(made).some(({ name }) => name.endsWith("Enum"))) {
      this.#choices(path, made);
      return;
    }
    for (const owner of lineageOf(made)) {
      for (const node of owner.node.body) {
        if (node.op !== "assign" || node.target.op !== "name" || !node.annotation) continue;
        const inner = path ? `${path}.${node.target.name}` : node.target.name;
        this.#hint(node.annotation, owner, inner, depth + 1);
        this.#field(node.value, owner, inner);
      }
    }
  }

  #hint(hint: Node | undefined, owner: Closure | Class, path: string, depth: number): void {
    this.#boundsAt(path);
    const inner = (part: Node, at = path) => this.#hint(part, owner, at, depth);
    if (hint?.op === "call") this.#field(hint, owner, path);
    else if (hint?.op === "list" || hint?.op === "concat") for (const part of hint.parts) inner(part);
    else if (hint?.op === "member" && isNamed(hint.object, /^Literal$/))
      this.#choices(path, owner.evaluate(hint.key));
    else if (hint?.op === "member" && isNamed(hint.object, /^(?:Annotated|Optional|Union)$/)) inner(hint.key);
    else if (hint?.op === "member" && isNamed(hint.object, /^list$/i)) inner(hint.key, `${path}[]`);
    // A run's context is passed by the framework, and not by the model.
    else if (hint && !isNamed(hint.op === "member" ? hint.object : hint, /Context/))
      this.schema(owner.evaluate(hint), path, depth + 1);
  }

  /** `Field(le=100)`, `conint(le=100)`. */
  #field(node: Node | undefined, owner: Closure | Class, path: string): void {
    for (const { key, value } of (node?.op === "call" && node.keywords?.entries) || []) {
      const keyword = key?.op === "literal" ? String(key.value) : "";
      if (BOUNDS.some(([, names]) => names.test(keyword))) this.#bound(path, keyword, owner.evaluate(value));
    }
  }
}
