/** Collects what says something of a tool's effect: its description, its hints, and what its body calls. */
import type { Clues } from "../effect.js";
import { option, stringsOf } from "./evaluate/members.js";
import {
  atHand,
  type Class,
  type Closure,
  isOutside,
  type Known,
  NOTHING,
  optionsOf,
  undecorated,
  union,
} from "./evaluate/values.js";
import { childrenOf, type Node } from "./ir.js";

const BODY_KEYS = [
  "execute",
  "handler",
  "func",
  "fn",
  "function",
  "coroutine",
  "_run",
  "_call",
  "_arun",
  "run",
  "run_async",
  "forward",
  "call",
  "invoke",
  "callback",
];
const HTTP_METHOD = /^(GET|POST|PUT|PATCH|DELETE)$/i;
const SQL = /^\s*(select|insert|update|delete|drop|alter|truncate|create|with)\s/i;

/** The function or class that a tool runs, where its definition shows one. */
export function implementationOf(value: Known): Closure | Class | undefined {
  const given = value.kind === "call" ? [value.decorates ?? NOTHING, ...value.args] : [value];
  const candidates = [...given, option(value, ...BODY_KEYS)]
    .flatMap((item) => optionsOf(item))
    .flatMap(undecorated);
  return candidates.find((known) => known.kind === "function" || known.kind === "class");
}

function flag(hints: Known[], ...names: string[]): boolean | undefined {
  const [only, ...others] = optionsOf(option(union(hints), ...names));
  return only?.kind === "literal" && typeof only.value === "boolean" && others.length === 0
    ? only.value
    : undefined;
}

/** `fs.promises.unlink`, with its first name replaced by what it was imported as. */
function calleeOf(node: Node, body: Closure): string {
  if (node.op === "member")
    return `${calleeOf(node.object, body)}.${node.key.op === "literal" ? String(node.key.value) : ""}`;
  if (node.op === "call") return calleeOf(node.callee, body);
  if (node.op !== "name") return "";
  const [known] = atHand(body.lookup(node.name) ?? NOTHING);
  return known?.kind === "opaque" && known.path ? known.path.replace(/\.default$/, "") : node.name;
}

function readBody(body: Closure) {
  const [calls, httpMethods, sql] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const { body: statements, doc } = body.node.code();
  const pending = [...statements];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.op === "call") calls.add(calleeOf(node.callee, body).replace(/^\.+/, ""));
    if (node.op === "literal" && typeof node.value === "string" && node.value !== doc && SQL.test(node.value))
      sql.add(node.value);
    for (const { key, value } of node.op === "record" ? node.entries : []) {
      const method =
        key?.op === "literal" && key.value === "method" && value.op === "literal" ? String(value.value) : "";
      if (HTTP_METHOD.test(method)) httpMethods.add(method.toUpperCase());
    }
    for (const child of childrenOf(node)) pending.push(child);
  }
  return { calls: [...calls].reverse(), httpMethods: [...httpMethods], sql: [...sql] };
}

export function cluesOf(value: Known): Omit<Clues, "name"> {
  const code = implementationOf(value);
  const inner = union([value, option(value, "function")]);
  // server.tool("peek", "Looks inside", ...)
  const positional = value.kind === "call" ? stringsOf(value.args[1] ?? NOTHING) : [];
  const doc = code?.kind === "function" ? code.node.code().doc : code?.node.doc;
  const [description] = [
    ...stringsOf(option(inner, "description", "description_override", "toolDescription", "tool_description")),
    ...positional,
  ];
  const hints = [
    value,
    ...optionsOf(option(value, "annotations")),
    ...optionsOf(option(option(value, "mcp"), "annotations")),
  ];
  const className = value.kind === "dict" ? value.instanceOf?.node.name?.name : undefined;
  const aliases = [
    code?.node.name?.name,
    className,
    stringsOf(option(value, "id"))[0]?.value,
    isOutside(value) && value.kind === "opaque" ? value.name : undefined,
  ];
  return {
    description: description?.value ?? doc,
    hints: {
      readOnly: flag(hints, "readOnlyHint", "read_only_hint"),
      destructive: flag(hints, "destructiveHint", "destructive_hint"),
    },
    aliases: aliases.filter((alias): alias is string => alias !== undefined && !BODY_KEYS.includes(alias)),
    ...(code?.kind === "function" ? readBody(code) : {}),
  };
}
