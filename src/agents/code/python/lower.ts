/** Lowers Python. Walking the tree costs about as much as parsing, so a function is lowered when it runs. */
import type { Parser, Node as Syntax } from "web-tree-sitter";
import * as ir from "../ir.js";
import { assign, branch, group, literal, member, named, type Node, NULL, operation, unary } from "../ir.js";
import { parsePython } from "./parser.js";
import { firstError, lowerImport, operatorOf, partsOf, spanOf, unescape } from "./syntax.js";

/** These change how a method is called, and not what it is. */
const METHOD_DECORATORS = /^@(?:\w+\.)?(?:staticmethod|classmethod|abstractmethod|override|dataclass)$/;
const GETTER_DECORATORS = /^@(?:\w+\.)?(?:cached_)?property$/;

export function lowerPython(text: string, parser: Parser): ir.Script {
  const root = parsePython(text, parser);
  if (!root) return ir.UNREADABLE;
  const comments = () =>
    root
      .descendantsOfType("comment")
      .map((node) => ({ text: node.text.slice(1).trimEnd(), span: spanOf(node) }));
  try {
    return {
      body: new Lowering(text).all(root),
      comments,
      errorAt: root.hasError ? firstError(root) : undefined,
    };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { body: [], comments, errorAt: 0 };
  }
}

class Lowering {
  readonly #text: string;
  /** The names that the function being lowered declares `global` or `nonlocal`. */
  readonly #outer = new Set<string>();

  constructor(text: string) {
    this.#text = text;
  }

  all(parent: Syntax | null | undefined): Node[] {
    return partsOf(parent).map((node) => this.#lower(node));
  }

  #lower(node: Syntax | null | undefined): Node {
    if (!node) return NULL;
    const span = spanOf(node);
    const { type } = node;
    switch (type) {
      case "identifier":
        return named(span, this.#text.slice(span.start, span.end));
      case "string":
        return this.#string(node);
      case "integer":
      case "float":
        return literal(span, Number(this.#text.slice(span.start, span.end).replaceAll("_", "")));
      case "true":
      case "false":
        return literal(span, type === "true");
      case "none":
      case "pass_statement":
        return NULL;
      case "attribute": {
        const [object = NULL, key] = this.all(node);
        if (key?.op !== "name") return object;
        return member(span, object, literal(key, key.name === "__init__" ? "constructor" : key.name));
      }
      case "subscript":
      case "generic_type": {
        const [object = NULL, key = NULL, ...more] = this.all(node);
        // A slice keeps some of the items, as a filter does.
        if (key.op === "unknown" && key.operator?.startsWith(":") && more.length === 0)
          return branch(span, key, object);
        return member(span, object, more.length > 0 ? group("list", span, [key, ...more]) : key);
      }
      case "call":
        return this.#call(node);
      case "list":
      case "tuple":
      case "set":
      case "expression_list":
      case "pattern_list":
      case "tuple_pattern":
      case "list_pattern":
      case "type_parameter":
        return group("list", span, this.all(node));
      case "list_splat":
      case "list_splat_pattern":
        return unary("spread", span, this.#lower(partsOf(node)[0]));
      case "dictionary":
        return { op: "record", ...span, entries: partsOf(node).map((item) => this.#entry(item)) };
      case "pair":
        return group("list", span, this.all(node));
      case "list_comprehension":
      case "set_comprehension":
      case "generator_expression":
        return this.#comprehension(node);
      case "dictionary_comprehension":
        return ir.call(span, named(span, "dict"), [this.#comprehension(node)]);
      case "concatenated_string":
        return group("concat", span, this.all(node));
      case "binary_operator":
      case "union_type":
      case "boolean_operator": {
        const [left = NULL, right = NULL] = this.all(node);
        const operator = operatorOf(node);
        if (operator === "and") return branch(span, left, right, literal(span, false));
        if (operator === "or") return group("either", span, [left, right]);
        return /^[+|]$/.test(operator)
          ? group("concat", span, [left, right])
          : operation(span, operator, [left, right]);
      }
      case "comparison_operator":
      case "unary_operator":
      case "not_operator":
      case "slice":
        return operation(span, operatorOf(node), this.all(node));
      case "conditional_expression": {
        const [consequent = NULL, test = NULL, alternate = NULL] = this.all(node);
        return branch(span, test, consequent, alternate);
      }
      case "if_statement":
        return this.#if(node);
      case "except_clause":
        return branch(span, operation(span, "catch"), group("sequence", span, this.all(node)));
      case "match_statement":
        return this.#match(node);
      case "continue_statement":
        return operation(span, "continue");
      case "delete_statement":
        return operation(span, "delete", this.all(node));
      case "block":
      case "else_clause":
      case "expression_statement":
      case "parenthesized_expression":
      case "await":
      case "type":
      case "if_clause":
      case "as_pattern_target": {
        const parts = this.all(node);
        return parts.length > 1 ? group("sequence", span, parts) : (parts[0] ?? NULL);
      }
      case "assignment":
      case "augmented_assignment":
      case "named_expression":
        return this.#assignment(node, type === "augmented_assignment");
      case "as_pattern": {
        const [value = NULL, target = NULL] = this.all(node);
        return assign(target, value, "function");
      }
      case "global_statement":
      case "nonlocal_statement":
        for (const name of partsOf(node)) this.#outer.add(name.text);
        return NULL;
      case "return_statement":
        return unary("return", span, this.#lower(partsOf(node)[0]));
      case "yield": {
        const value = this.#lower(partsOf(node)[0]);
        return unary("yield", span, node.child(1)?.type === "from" ? unary("spread", span, value) : value);
      }
      case "for_statement": {
        const [target = NULL, source = NULL, ...body] = this.all(node);
        return ir.loop(span, target, source, group("sequence", span, body));
      }
      case "import_statement":
      case "import_from_statement":
        return lowerImport(node);
      case "lambda":
        return this.#function(node);
      case "function_definition":
      case "class_definition":
        return this.#definition(node, []);
      case "decorated_definition": {
        const decorators = partsOf(node);
        const definition = decorators.pop();
        return definition ? this.#definition(definition, decorators) : NULL;
      }
      case "case_pattern":
        return operation(span, this.#text.slice(span.start, span.end));
      case "future_import_statement":
        return NULL;
      default:
        // `with`, `while`, `try` and all other syntax run each of their parts, so that no call is lost.
        return operation(span, type, this.all(node));
    }
  }

  #if(node: Syntax): Node {
    const [test, body, ...clauses] = partsOf(node);
    const alternate = clauses.reduceRight<Node>((rest, clause) => {
      if (clause.type !== "elif_clause") return this.#lower(clause);
      const [otherTest = NULL, otherBody = NULL] = this.all(clause);
      return branch(spanOf(clause), otherTest, otherBody, rest);
    }, NULL);
    return branch(spanOf(node), this.#lower(test), this.#lower(body), alternate);
  }

  #match(node: Syntax): Node {
    const parts = partsOf(node);
    const clauses = partsOf(parts.pop());
    const subject = named(spanOf(node), "#subject");
    const chain = clauses.reduceRight<Node>((rest, clause) => {
      const [span, patterns] = [spanOf(clause), this.all(clause)];
      const body = patterns.pop() ?? NULL;
      const isDefault = patterns.every((pattern) => pattern.op === "unknown" && pattern.operator === "_");
      return isDefault ? body : branch(span, operation(span, "case", [subject, ...patterns]), body, rest);
    }, NULL);
    const value = group(
      "sequence",
      subject,
      parts.map((part) => this.#lower(part)),
    );
    return group("sequence", subject, [assign(subject, value, "block"), chain]);
  }

  #string(node: Syntax): Node {
    const span = spanOf(node);
    const source = this.#text.slice(span.start, span.end);
    const [opening = "", prefix = "", quote = ""] = /^(\w*)("""|'''|.)/.exec(source) ?? [];
    const cook = (text: string) => (/r/i.test(prefix) ? text : unescape(text));
    if (!/[ft]/i.test(prefix)) return literal(span, cook(source.slice(opening.length, -quote.length)));
    const parts = partsOf(node).slice(1, -1);
    return group(
      "concat",
      span,
      parts.map((part) =>
        part.type === "interpolation"
          ? // The value comes last, after any code in its format.
            group("sequence", span, this.all(part).reverse())
          : literal(span, cook(part.text)),
      ),
    );
  }

  /** `key: value`, `key=value` or `**value`. */
  #entry(node: Syntax): ir.RecordNode["entries"][number] {
    const [key = NULL, value] = this.all(node);
    if (!value) return { value: key };
    return {
      key: node.type === "keyword_argument" && key.op === "name" ? literal(key, key.name) : key,
      value,
    };
  }

  #call(node: Syntax): Node {
    const span = spanOf(node);
    const [first, list] = partsOf(node);
    const callee = this.#lower(first);
    if (callee.op === "name" && callee.name === "super" && !list?.text.includes("(", 1)) return callee;
    if (list?.type !== "argument_list") return ir.call(span, callee, [this.#lower(list)]);
    const args: Node[] = [];
    const entries: ir.RecordNode["entries"][number][] = [];
    for (const item of partsOf(list)) {
      if (item.type === "keyword_argument" || item.type === "dictionary_splat")
        entries.push(this.#entry(item));
      else args.push(this.#lower(item));
    }
    return ir.call(span, callee, args, entries.length > 0 ? { op: "record", ...span, entries } : undefined);
  }

  #comprehension(node: Syntax): Node {
    const span = spanOf(node);
    const [element, ...clauses] = partsOf(node);
    const lowered = clauses.reduceRight((body, clause) => {
      if (clause.type === "if_clause")
        return unary("spread", span, branch(span, this.#lower(clause), group("list", span, [body])));
      const [target = NULL, ...sources] = this.all(clause);
      return unary("spread", span, ir.loop(span, target, group("sequence", span, sources), body));
    }, this.#lower(element));
    return lowered.op === "spread" ? lowered.value : lowered;
  }

  #assignment(node: Syntax, isAugmented: boolean): Node {
    const parts = partsOf(node);
    const target = this.#lower(parts[0]);
    // `name: str` has no value, but gives a dataclass's field its place in the order.
    const value = parts.at(-1)?.type === "type" ? NULL : this.#lower(parts.at(-1));
    const scope = target.op === "name" && this.#outer.has(target.name) ? "outer" : "function";
    const annotation = parts[1]?.type === "type" ? this.#lower(parts[1]) : undefined;
    return {
      ...assign(target, isAugmented ? group("concat", target, [target, value]) : value, scope),
      annotation,
    };
  }

  #definition(node: Syntax, decorators: Syntax[]): Node {
    const id = this.#lower(node.childForFieldName("name"));
    if (id.op !== "name") return NULL;
    const lines = decorators.map((decorator) => decorator.text.replace(/\s*#.*$/, "").trim());
    const role = lines.some((line) => GETTER_DECORATORS.test(line)) ? "getter" : undefined;
    const applied = decorators
      .filter(
        (_, index) => ![METHOD_DECORATORS, GETTER_DECORATORS].some((kind) => kind.test(lines[index] ?? "")),
      )
      .map((decorator) => this.#lower(partsOf(decorator)[0]));
    const value = node.type === "class_definition" ? this.#class(node, id) : this.#function(node, id, role);
    return assign(
      id.name === "__init__" ? named(id, "constructor") : id,
      ir.decorated(value, applied),
      "function",
    );
  }

  #class(node: Syntax, name: ir.NameNode): Node {
    const given = partsOf(node.childForFieldName("superclasses"));
    const isKeyword = (part: Syntax) => part.type === "keyword_argument";
    const bases = given.filter((part) => !isKeyword(part)).map((base) => this.#lower(base));
    const keywords = given.filter(isKeyword).map((keyword) => this.#lower(keyword));
    const body = [...keywords, ...this.all(node.childForFieldName("body"))];
    return { op: "class", ...spanOf(node), name, bases, body, doc: () => this.#doc(node) };
  }

  #function(node: Syntax, name?: ir.NameNode, role?: "getter"): Node {
    let code: ir.FunctionCode | undefined;
    return {
      op: "function",
      ...spanOf(node),
      name,
      role,
      doc: () => this.#doc(node),
      code: () => (code ??= new Lowering(this.#text).#code(node)),
    };
  }

  #doc(definition: Syntax): string | undefined {
    const first = definition.childForFieldName("body")?.firstNamedChild?.firstNamedChild;
    const text = first?.type === "string" ? this.#string(first) : undefined;
    return text?.op === "literal" ? String(text.value) : undefined;
  }

  #code(node: Syntax): ir.FunctionCode {
    const parameters: Node[] = [];
    const hinted: Syntax[] = [];
    let otherKeywords: Node | undefined;
    for (const written of partsOf(node.childForFieldName("parameters"))) {
      const item = (written.type === "typed_parameter" && partsOf(written)[0]) || written;
      const { type } = item;
      if (!type.endsWith("separator")) hinted.push(written);
      if (type === "dictionary_splat_pattern") otherKeywords = this.all(item)[0];
      else if (type.endsWith("default_parameter")) {
        const parts = partsOf(item);
        parameters.push(group("either", spanOf(item), [this.#lower(parts[0]), this.#lower(parts.at(-1))]));
      } else if (!type.endsWith("separator")) parameters.push(this.#lower(item));
    }
    const block = node.childForFieldName("body");
    const body =
      node.type === "lambda" ? [unary("return", spanOf(node), this.#lower(block))] : this.all(block);
    const [self] = parameters;
    if (self?.op === "name" && (self.name === "self" || self.name === "cls")) {
      parameters.shift();
      hinted.push(...hinted.splice(0, 1));
      body.unshift(assign(self, named(self, "this"), "block"));
    }
    const annotations = () =>
      [
        ...hinted.map((parameter) => parameter.childForFieldName("type")),
        node.childForFieldName("return_type"),
      ].map((hint) => this.#lower(hint));
    return { parameters, otherKeywords, body, annotations };
  }
}
