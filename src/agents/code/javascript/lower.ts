/** Lowers JavaScript and TypeScript. Babel's tree is large, so none of it is kept. */
import type * as Babel from "@babel/types";
import { parseScript } from "../../../base/source/javascript/parser.js";
import type { Span } from "../../../base/source/node.js";
import * as ir from "../ir.js";
import { assign, group, literal, member, named, type Node, record, unary } from "../ir.js";
import { lowerJson } from "./json.js";
import * as modules from "./modules.js";
import { spanOf } from "./modules.js";

type Optional = Babel.Node | null | undefined;

const NOTHING = group("either", { start: 0, end: 0 });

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
  if (!node) return NOTHING;
  // The builders copy its two ends, so this keeps no part of the tree.
  const span = node as Span;
  switch (node.type) {
    case "Identifier":
      return node.name === "undefined" ? NOTHING : named(span, node.name);
    case "ThisExpression":
      return named(span, "this");
    case "Super":
      return named(span, "super");
    case "StringLiteral":
    case "NumericLiteral":
    case "BooleanLiteral":
      return literal(span, node.value);
    case "NullLiteral":
      return NOTHING;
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
      return node.source.type === "StringLiteral" ? modules.moduleOf(node.source) : group("unknown", span);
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
    case "ConditionalExpression":
      return group("sequence", span, [
        lower(node.test),
        group("either", span, all([node.consequent, node.alternate])),
      ]);
    case "LogicalExpression":
      if (node.operator !== "&&") return group("either", span, all([node.left, node.right]));
      return group("sequence", span, [
        lower(node.left),
        group("either", span, [lower(node.right), literal(span, false)]),
      ]);
    case "BinaryExpression":
      return group(node.operator === "+" ? "concat" : "unknown", span, all([node.left, node.right]));
    case "SequenceExpression":
      return group("sequence", span, all(node.expressions));
    case "AwaitExpression":
      return lower(node.argument);
    case "UnaryExpression":
    case "ThrowStatement":
      return group("unknown", span, [lower(node.argument)]);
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
    case "IfStatement":
      return group("sequence", span, all([node.test, node.consequent, node.alternate]));
    case "SwitchStatement":
      return group("block", span, statements(node.cases.flatMap((branch) => branch.consequent)));
    case "TryStatement":
      return group("sequence", span, all([node.block, node.handler?.body, node.finalizer]));
    case "ForStatement": {
      // The counter takes every value, and not only its first.
      const counters = modules.declaredBy(lower(node.init));
      const unknown = counters.map((counter) => assign(counter, group("unknown", span), "block"));
      return group("block", span, [...unknown, lower(node.body)]);
    }
    case "WhileStatement":
    case "DoWhileStatement":
    case "LabeledStatement":
    case "TSModuleDeclaration":
      return lower(node.body);
    case "ForOfStatement":
    case "ForInStatement": {
      const target = node.left.type === "VariableDeclaration" ? node.left.declarations[0]?.id : node.left;
      const right = lower(node.right);
      const keys = ir.call(span, member(span, named(span, "Object"), "keys"), [right]);
      return ir.loop(span, lower(target), node.type === "ForInStatement" ? keys : right, lower(node.body));
    }
    case "ExportAllDeclaration":
      return modules.lowerExportAll(node);
    case "ExportDefaultDeclaration":
      return modules.exported(span, "default", lower(node.declaration));
    case "ExportNamedDeclaration": {
      const declaration = lower(node.declaration);
      const exports = modules
        .declaredBy(declaration)
        .flatMap((name) => (name.op === "name" ? modules.exported(name, name.name, name) : []));
      return group("sequence", span, [declaration, ...exports]);
    }
    default:
      return group("unknown", span);
  }
}

function keyOf(key: Babel.Node, computed = false): Node {
  if (key.type === "PrivateName") return literal(spanOf(key), `#${key.id.name}`);
  return key.type === "Identifier" && !computed ? literal(spanOf(key), key.name) : lower(key);
}

function lowerCall(node: Babel.CallExpression | Babel.OptionalCallExpression | Babel.NewExpression): Node {
  const callee = lower(node.callee);
  const [first] = node.arguments;
  const name = callee.op === "name" ? callee.name : undefined;
  if (name === "require" && first?.type === "StringLiteral") return modules.moduleOf(first);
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
    .flatMap((parameter) =>
      parameter.type === "TSParameterProperty" ? modules.declaredBy(lower(parameter)) : [],
    )
    .flatMap((id) => (id.op === "name" ? assign(member(id, named(id, "this"), id.name), id, "outer") : []));
  const body =
    node.body.type === "BlockStatement"
      ? [...properties, ...statements(node.body.body)]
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
    if (!("key" in item) || item.type === "TSDeclareMethod") continue;
    const key = keyOf(item.key, "computed" in item && item.computed);
    if (key.op !== "literal") continue;
    const isMethod = "params" in item;
    if (isMethod ? item.kind === "set" : !item.value) continue;
    const value = decorate(isMethod ? lowerMethod(item, key) : lower(item.value), item);
    if (isMethod || item.static) body.push(assign(named(key, String(key.value)), value, "block"));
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
