/**
 * The small language that JavaScript and Python are both lowered to, so that one evaluator serves them.
 * Every call in the syntax tree is in it, and so is every operator, so that it also shows when code has changed.
 */
import type { Comment, Span } from "../../base/source/node.js";

export type Node =
  | LiteralNode
  | NameNode
  | MemberNode
  | CallNode
  | RecordNode
  | FunctionNode
  | ClassNode
  | AssignNode
  | BranchNode
  | LoopNode
  | ImportNode
  | GroupNode
  | UnaryNode
  | DecorateNode;

export interface LiteralNode extends Span {
  readonly op: "literal";
  readonly value: string | number | boolean;
}

export interface NameNode extends Span {
  readonly op: "name";
  readonly name: string;
}

/** `object.key` and `object[key]`. */
export interface MemberNode extends Span {
  readonly op: "member";
  readonly object: Node;
  readonly key: Node;
}

/** A call, with or without `new`. */
export interface CallNode extends Span {
  readonly op: "call";
  readonly callee: Node;
  readonly args: readonly Node[];
  readonly keywords?: RecordNode;
}

/** An object or a dict. An entry without a key is a spread. */
export interface RecordNode extends Span {
  readonly op: "record";
  readonly entries: readonly { readonly key?: Node; readonly value: Node }[];
}

/** An `either` among the parameters is a target and its default, as it is in any other pattern. */
export interface FunctionCode {
  readonly parameters: readonly Node[];
  /** Python's `**kwargs`. */
  readonly otherKeywords?: Node;
  readonly body: readonly Node[];
  /** Python's type hint for each parameter, and then any others. They are not run with the body. */
  readonly annotations?: () => readonly Node[];
}

export interface FunctionNode extends Span {
  readonly op: "function";
  readonly name?: NameNode;
  readonly role?: "arrow" | "getter";
  /** Lowered on first use, since most functions of a file that is only imported never run. */
  readonly code: () => FunctionCode;
  /** The decorators that are written above it. */
  readonly decorators?: readonly Node[];
  /** Python's docstring. */
  readonly doc?: () => string | undefined;
}

/** The body assigns the members. In both languages the constructor is called `constructor`. */
export interface ClassNode extends Span {
  readonly op: "class";
  readonly name?: NameNode;
  readonly bases: readonly Node[];
  readonly body: readonly Node[];
  /** Sets JavaScript's instance fields, before the constructor runs. */
  readonly initializer?: FunctionNode;
  readonly doc?: () => string | undefined;
}

export interface AssignNode extends Span {
  readonly op: "assign";
  /** A name, a member, or a list or record of targets. */
  readonly target: Node;
  readonly value: Node;
  /** `block` makes a new variable. `function` reuses one of the same function, and `outer` any that is visible. */
  readonly scope: "block" | "function" | "outer";
  /** Python's type hint, which is not run with the assignment. */
  readonly annotation?: Node;
}

/** An `if`, a `case`, a `catch` or a conditional expression. Its value is that of either side. */
export interface BranchNode extends Span {
  readonly op: "branch";
  readonly test: Node;
  readonly consequent: Node;
  readonly alternate: Node;
}

/** Its value is the list of its body's values, so it is a comprehension too. */
export interface LoopNode extends Span {
  readonly op: "loop";
  readonly target: Node;
  readonly source: Node;
  readonly body: Node;
}

export interface ImportNode extends Span {
  readonly op: "import";
  readonly specifier: string;
  /** The `b` of Python's `from a import b`, which may be a module of its own. */
  readonly wanted?: string;
}

export interface GroupNode extends Span {
  /**
   * `concat` joins strings, lists or dicts. `either` is any one of its parts, and with none it is null.
   * `sequence` is its last part, and `block` is a sequence with a scope. `unknown` runs its parts and
   * gives a value that cannot be known.
   */
  readonly op: "list" | "concat" | "either" | "sequence" | "block" | "unknown";
  readonly parts: readonly Node[];
  /** What an `unknown` does with its parts: `!`, `===`, `delete`, `continue`, or the type of its syntax. */
  readonly operator?: string;
}

export interface UnaryNode extends Span {
  /** `export-all` is `export * from` and `from a import *`. */
  readonly op: "spread" | "return" | "yield" | "export-all";
  readonly value: Node;
}

export interface DecorateNode extends Span {
  readonly op: "decorate";
  readonly decorator: Node;
  readonly target: Node;
}

/** One file, lowered. */
export interface Script {
  readonly body: readonly Node[];
  readonly comments: () => Comment[];
  /** Where the first syntax error is. The body then holds what could still be read. */
  readonly errorAt?: number;
}

export const UNREADABLE: Script = { body: [], comments: () => [], errorAt: 0 };

export const literal = ({ start, end }: Span, value: LiteralNode["value"]): LiteralNode => ({
  op: "literal",
  start,
  end,
  value,
});

export const named = ({ start, end }: Span, name: string): NameNode => ({ op: "name", start, end, name });

export const group = (op: GroupNode["op"], { start, end }: Span, parts: readonly Node[] = []): GroupNode => ({
  op,
  start,
  end,
  parts,
});

export const operation = (
  { start, end }: Span,
  operator: string,
  parts: readonly Node[] = [],
): GroupNode => ({
  op: "unknown",
  start,
  end,
  parts,
  operator,
});

export const NULL = group("either", { start: 0, end: 0 });

export const branch = (
  { start, end }: Span,
  test: Node,
  consequent: Node,
  alternate: Node = NULL,
): BranchNode => ({
  op: "branch",
  start,
  end,
  test,
  consequent,
  alternate,
});

export const record = ({ start, end }: Span, entries: RecordNode["entries"]): RecordNode => ({
  op: "record",
  start,
  end,
  entries,
});

export const unary = (op: UnaryNode["op"], { start, end }: Span, value: Node): UnaryNode => ({
  op,
  start,
  end,
  value,
});

export const member = (span: Span, object: Node, key: Node | string): MemberNode => ({
  op: "member",
  start: span.start,
  end: span.end,
  object,
  key: typeof key === "string" ? literal(span, key) : key,
});

export const call = ({ start, end }: Span, callee: Node, args: Node[], keywords?: RecordNode): CallNode => ({
  op: "call",
  start,
  end,
  callee,
  args,
  keywords,
});

export const assign = (target: Node, value: Node, scope: AssignNode["scope"]): AssignNode => ({
  op: "assign",
  start: target.start,
  end: target.end,
  target,
  value,
  scope,
});

export const loop = ({ start, end }: Span, target: Node, source: Node, body: Node): LoopNode => ({
  op: "loop",
  start,
  end,
  target,
  source,
  body,
});

/** Applies decorators from the innermost outwards. */
export const decorated = (target: Node, decorators: readonly Node[]): Node =>
  decorators.reduceRight<Node>(
    (inner, decorator) => ({
      op: "decorate",
      start: decorator.start,
      end: decorator.end,
      decorator,
      target: inner,
    }),
    target.op === "function" && decorators.length > 0 ? { ...target, decorators } : target,
  );

/** The nodes directly inside one, in the order that they are written. */
export function childrenOf(node: Node): readonly Node[] {
  const present = (...nodes: (Node | undefined)[]) => nodes.filter((child) => child !== undefined);
  switch (node.op) {
    case "literal":
    case "name":
    case "import":
      return [];
    case "member":
      return [node.object, node.key];
    case "call":
      return [node.callee, ...node.args, ...present(node.keywords)];
    case "record":
      return node.entries.flatMap(({ key, value }) => present(key, value));
    case "function": {
      const { parameters, otherKeywords, body } = node.code();
      return [...parameters, ...present(otherKeywords), ...body];
    }
    case "class":
      return [...node.bases, ...node.body, ...present(node.initializer)];
    case "assign":
      return [node.target, node.value];
    case "branch":
      return [node.test, node.consequent, node.alternate];
    case "loop":
      return [node.target, node.source, node.body];
    case "decorate":
      return [node.decorator, node.target];
    default:
      return "parts" in node ? node.parts : [node.value];
  }
}

/** The names that a pattern or a declaration makes, as in `const { a, b } = c`. */
export function declaredBy(node: Node): NameNode[] {
  if (node.op === "name") return [node];
  if (node.op === "assign") return declaredBy(node.target);
  if (node.op === "spread") return declaredBy(node.value);
  if (node.op === "record") return node.entries.flatMap((entry) => declaredBy(entry.value));
  if (node.op === "either") return node.parts.slice(0, 1).flatMap(declaredBy);
  return "parts" in node ? node.parts.flatMap(declaredBy) : [];
}
