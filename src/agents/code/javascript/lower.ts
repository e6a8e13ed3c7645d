/** Lowers JavaScript and TypeScript. Babel's tree is large, so none of it is kept. */
import type * as Babel from "@babel/types";
import { parseScript } from "../../../base/source/javascript/parser.js";
import type { Span } from "../../../base/source/node.js";
import * as ir from "../ir.js";
import {
  assign,
  branch,
  group,
  literal,
  member,
  named,
  type Node,
  NULL,
  operation,
  record,
  unary,
} from "../ir.js";
import { lowerJson } from "./json.js";
import * as modules from "./modules.js";
import { spanOf } from "./modules.js";

type Optional = Babel.Node | null | undefined;

export function lowerJavaScript(text: string, file: string): ir.Script {
  try {
    if (file.endsWith(".json")) return lowerJson(text);
    const tree = parseScript(text, file);
    const comments = (tree.comments ?? []).map(({ value, start = 0, end = 0 }) => ({
      text: value,
      span: { start, end },
    }));
    return { body: statements(tree.program.body), comments: () => comments };
  } catch (error) {
    // Nesting that overflows the stack is a RangeError, which has no position.
    return { body: [], comments: () => [], errorAt: (error as { pos?: number }).pos ?? 0 };
  }
}

/** Imports and functions are hoisted, and `export { a }` may stand before `a` does. */
function statements(body: readonly Babel.Statement[]): Node[] {
  const [first, middle, last]: [Node[], Node[], Node[]] = [[], [], []];
  for (const node of body) {
    const declaration = "declaration" in node ? node.declaration : node;
    if (node.type === "ImportDeclaration") first.push(...modules.lowerImport(node));
    else if (node.type === "ExportNamedDeclaration" && !node.declaration)
      last.push(modules.lowerExportList(node));
    else (declaration?.type === "FunctionDeclaration" ? first : middle).push(lower(node));
  }
  return [...first, ...middle, ...last];
}

const all = (nodes: readonly Optional[]) => nodes.map(lower);
const nameOf = (id: Babel.Identifier | null | undefined) => (id ? named(spanOf(id), id.name) : undefined);

function lower(node: Optional): Node {
  if (!node) return NULL;
  // The builders copy its two ends, so this keeps no part of the tree.
  const span = node as Span;
  switch (node.type) {
    case "Identifier":
      return node.name === "undefined" ? NULL : named(span, node.name);
    case "ThisExpression":
      return named(span, "this");
    case "Super":
      return named(span, "super");
    case "StringLiteral":
    case "NumericLiteral":
    case "BooleanLiteral":
      return literal(span, node.value);
    case "NullLiteral":
      return NULL;
    case "TemplateLiteral": {
      const parts = node.quasis.flatMap((quasi, index) => {
        const text = literal(span, quasi.value.cooked ?? "");
        return quasi.tail ? [text] : [text, lower(node.expressions[index])];
      });
      return group("concat", span, parts);
    }
    case "TaggedTemplateExpression":
      return ir.call(span, lower(node.tag), [lower(node.quasi)]);
    case "MemberExpression":
    case "OptionalMemberExpression":
      return member(span, lower(node.object), keyOf(node.property, node.computed));
    case "CallExpression":
    case "OptionalCallExpression":
    case "NewExpression":
      return lowerCall(node);
    case "ImportExpression":
      return node.source.type === "StringLiteral" && !node.options
        ? modules.moduleOf(node.source)
        : lowerOther(node);
    case "ArrayExpression":
    case "ArrayPattern":
      return group("list", span, all(node.elements));
    case "SpreadElement":
    case "RestElement":
      return unary("spread", span, lower(node.argument));
    case "ObjectExpression":
    case "ObjectPattern":
      return record(span, node.properties.map(lowerProperty));
    case "AssignmentPattern":
      return group("either", span, all([node.left, node.right]));
    case "TSParameterProperty":
      return lower(node.parameter);
    case "ArrowFunctionExpression":
      return lowerFunction(node, undefined, "arrow");
    case "FunctionExpression":
      return lowerFunction(node, nameOf(node.id));
    case "ClassExpression":
      return lowerClass(node);
    case "FunctionDeclaration":
    case "ClassDeclaration": {
      const name = nameOf(node.id);
      const value = node.type === "ClassDeclaration" ? lowerClass(node) : lowerFunction(node, name);
      return name ? assign(name, value, "block") : value;
    }
    case "TSEnumDeclaration": {
      const entries = node.members.map((item) => ({ key: keyOf(item.id), value: lower(item.initializer) }));
      return assign(lower(node.id), record(span, entries), "block");
    }
    case "VariableDeclaration": {
      const scope = node.kind === "var" ? "function" : "block";
      const parts = node.declarations.map(({ id, init }) => assign(lower(id), lower(init), scope));
      return group("sequence", span, parts);
    }
    case "AssignmentExpression": {
      const [target, value] = [lower(node.left), lower(node.right)];
      return assign(target, node.operator === "+=" ? group("concat", span, [target, value]) : value, "outer");
    }
    case "IfStatement":
    case "ConditionalExpression":
      return branch(span, lower(node.test), lower(node.consequent), lower(node.alternate));
    case "LogicalExpression":
      return node.operator === "&&"
        ? branch(span, lower(node.left), lower(node.right), literal(span, false))
        : group("either", span, all([node.left, node.right]));
    case "BinaryExpression":
      return node.operator === "+" ? group("concat", span, all([node.left, node.right])) : lowerOther(node);
    case "SequenceExpression":
      return group("sequence", span, all(node.expressions));
    case "AwaitExpression":
      return lower(node.argument);
    case "ExpressionStatement":
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "TSInstantiationExpression":
    case "TypeCastExpression":
      return lower(node.expression);
    case "YieldExpression":
      return unary(
        "yield",
        span,
        node.delegate ? unary("spread", span, lower(node.argument)) : lower(node.argument),
      );
    case "ReturnStatement":
      return unary("return", span, lower(node.argument));
    case "BlockStatement":
    case "TSModuleBlock":
      return group("block", span, statements(node.body));
    case "SwitchStatement":
      return lowerSwitch(node);
    case "TryStatement": {
      const handler = node.handler ? branch(span, operation(span, "catch"), lower(node.handler)) : NULL;
      return operation(span, node.type, [lower(node.block), handler, lower(node.finalizer)]);
    }
    case "ForStatement": {
      // The counter takes every value, and not only its first.
      const init = lower(node.init);
      const counters = node.init?.type === "VariableDeclaration" ? ir.declaredBy(init) : [];
      const unknown = counters.map((counter) => assign(counter, group("unknown", span), "block"));
      const rest = group("block", span, [...unknown, ...all([node.test, node.body, node.update])]);
      return group("block", span, [init, rest]);
    }
    case "ContinueStatement":
      return operation(span, "continue");
    case "TSExportAssignment":
      return assign(member(span, named(span, "module"), "exports"), lower(node.expression), "outer");
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration":
    case "TSTypeAnnotation":
    case "TSTypeParameterInstantiation":
      return NULL;
    case "ForOfStatement":
    case "ForInStatement": {
      const declared = node.left.type === "VariableDeclaration" ? node.left.declarations[0] : undefined;
      const target = declared?.id ?? node.left;
      // A script may still write `for (var key = first() in object)`.
      const right = declared?.init
        ? group("sequence", span, all([declared.init, node.right]))
        : lower(node.right);
      const keys = ir.call(span, member(span, named(span, "Object"), "keys"), [right]);
      return ir.loop(span, lower(target), node.type === "ForInStatement" ? keys : right, lower(node.body));
    }
    case "ExportAllDeclaration":
      return modules.lowerExportAll(node);
    case "ExportDefaultDeclaration":
      return modules.exported(span, "default", lower(node.declaration));
    case "ExportNamedDeclaration": {
      const declaration = lower(node.declaration);
      const exports = ir.declaredBy(declaration).map((name) => modules.exported(name, name.name, name));
      return group("sequence", span, [declaration, ...exports]);
    }
    default:
      return lowerOther(node);
  }
}

const isSyntax = (value: unknown): value is Babel.Node =>
  typeof (value as Optional)?.type === "string" && !(value as Babel.Node).type.startsWith("Comment");

/** Any other syntax runs all of its parts, so that no call is lost, even in syntax that is yet to be invented. */
function lowerOther(node: Babel.Node): Node {
  const operator =
    "operator" in node
      ? node.operator
      : node.type === "RegExpLiteral"
        ? `/${node.pattern}/${node.flags}`
        : node.type;
  const parts: Node[] = [];
  for (const value of Object.values(node))
    for (const part of Array.isArray(value) ? value : [value]) if (isSyntax(part)) parts.push(lower(part));
  return operation(node as Span, operator, parts);
}

/** Becomes a chain of branches. A case with no statements falls through, and so shares the next one's. */
function lowerSwitch(node: Babel.SwitchStatement): Node {
  const span = spanOf(node);
  const subject = named(span, "#subject");
  const cases: { readonly labels: Optional[]; readonly body: Node }[] = [];
  let labels: Optional[] = [];
  for (const item of node.cases) {
    labels.push(item.test);
    if (item.consequent.length === 0 && item !== node.cases.at(-1)) continue;
    cases.push({ labels, body: group("sequence", spanOf(item), statements(item.consequent)) });
    labels = [];
  }
  const otherwise = cases.find((one) => one.labels.includes(null));
  const chain = cases
    .filter((one) => one !== otherwise)
    .reduceRight<Node>(
      (rest, { labels, body }) =>
        branch(body, operation(body, "case", [subject, ...all(labels)]), body, rest),
      otherwise ? group("sequence", span, [...all(otherwise.labels), otherwise.body]) : NULL,
    );
  return group("block", span, [assign(subject, lower(node.discriminant), "block"), chain]);
}

function keyOf(key: Babel.Node, computed = false): Node {
  if (key.type === "PrivateName") return literal(spanOf(key), `#${key.id.name}`);
  return key.type === "Identifier" && !computed ? literal(spanOf(key), key.name) : lower(key);
}

function lowerCall(node: Babel.CallExpression | Babel.OptionalCallExpression | Babel.NewExpression): Node {
  const callee = lower(node.callee);
  const [first] = node.arguments;
  const name = callee.op === "name" ? callee.name : undefined;
  if (name === "require" && first?.type === "StringLiteral" && node.arguments.length === 1)
    return modules.moduleOf(first);
  return ir.call(
    spanOf(node),
    name === "super" ? member(callee, callee, "constructor") : callee,
    all(node.arguments),
  );
}

function lowerProperty(node: Babel.ObjectMember | Babel.SpreadElement | Babel.RestElement) {
  if ("argument" in node) return { value: lower(node.argument) };
  const key = keyOf(node.key, node.computed);
  return { key, value: node.type === "ObjectMethod" ? lowerMethod(node, key) : lower(node.value) };
}

function lowerMethod(node: Babel.ObjectMethod | Babel.ClassMethod | Babel.ClassPrivateMethod, key: Node) {
  const name = key.op === "literal" ? named(key, String(key.value)) : undefined;
  return lowerFunction(node, name, node.kind === "get" ? "getter" : undefined);
}

function lowerFunction(
  node: Babel.Function,
  name?: ir.NameNode,
  role?: ir.FunctionNode["role"],
): ir.FunctionNode {
  // constructor(private tools: Tool[]) {}
  const properties = node.params
    .flatMap((parameter) => (parameter.type === "TSParameterProperty" ? ir.declaredBy(lower(parameter)) : []))
    .map((id) => assign(member(id, named(id, "this"), id.name), id, "outer"));
  const decorators = node.params.flatMap(
    (parameter) => ("decorators" in parameter && parameter.decorators) || [],
  );
  const body =
    node.body.type === "BlockStatement"
      ? [...all(decorators), ...properties, ...statements(node.body.body)]
      : [unary("return", spanOf(node.body), lower(node.body))];
  const parameters = all(node.params).filter(
    (parameter) => parameter.op !== "name" || parameter.name !== "this",
  );
  return { op: "function", ...spanOf(node), name, role, code: constant({ parameters, body }) };
}

/** A closure that is made here cannot keep a part of Babel's tree alive. */
const constant = (code: ir.FunctionCode) => () => code;

function lowerClass(node: Babel.Class): Node {
  const span = spanOf(node);
  const decorate = (target: Node, { decorators }: { decorators?: Babel.Decorator[] | null }) =>
    ir.decorated(target, all(decorators?.map((decorator) => decorator.expression) ?? []));
  const body: Node[] = [];
  const fields: Node[] = [];
  for (const item of node.body.body) {
    if (item.type === "StaticBlock") body.push(group("block", span, statements(item.body)));
    if (!("key" in item) || item.type === "TSDeclareMethod") continue;
    const key = keyOf(item.key, "computed" in item && item.computed);
    const isMethod = "params" in item;
    const value = decorate(isMethod ? lowerMethod(item, key) : lower(item.value), item);
    if (key.op !== "literal" || (isMethod ? item.kind === "set" : !item.value)) {
      // No member is made, but its code is still a part of the class.
      if (value !== NULL || key.op !== "literal") body.push(operation(span, item.type, [key, value]));
    } else if (isMethod || item.static) body.push(assign(named(key, String(key.value)), value, "block"));
    else fields.push(assign(member(key, named(key, "this"), key), value, "block"));
  }
  const initializer: ir.FunctionNode = {
    op: "function",
    ...span,
    code: constant({ parameters: [], body: fields }),
  };
  const bases = node.superClass ? [lower(node.superClass)] : [];
  return decorate({ op: "class", ...span, name: nameOf(node.id), bases, body, initializer }, node);
}
