/** What a method on an object of unknown origin may be, by the names around its call. */
import { splitCamelCase } from "../../../contract/names.js";
import { nameAt } from "../options/names.js";
import { type Abstract, type Callable, NEVER, objectOf } from "./atoms.js";
import { METHODS, MUTATORS } from "./methods.js";
import { ANY, HTTP_PACKAGES, type Sink, sinksAt } from "./sinks.js";
import { note, type Site } from "./site.js";

export const LOGS = /^(?:log|debug|info|warn(?:ing)?|error|exception|trace|report_?progress|emit|write)$/i;

const wordsOf = (name: string) =>
  splitCamelCase(name)
    .toLowerCase()
    .replace(/[_#$]+/g, " ")
    .trim();

/**
 * The methods that a call on an object of unknown origin may mean: those of the classes that its file can see.
 * A common name such as `get` counts only if the object is named like the class.
 */
export function methodsNamed({ frame, receiver }: Site, name: string): Callable[] {
  const classes = frame.program.classesIn(frame.source, frame.scope);
  if (classes.length === 0) return [];
  const isCommon = METHODS.has(name) || MUTATORS.has(name) || LOGS.test(name) || !/[a-z][A-Z_]/.test(name);
  const words = wordsOf(receiver ? nameAt(receiver) : "").split(" ");
  return classes.flatMap((made) => {
    const className = wordsOf(made.made.node.name?.name ?? "");
    const isNamesake =
      words.some((word) => word.length > 1 && className.split(" ").includes(word)) ||
      (words.at(-1) === "db" && className.includes("database"));
    const methods = !isCommon || isNamesake ? (made.members.get(name) ?? NEVER) : NEVER;
    const self = [objectOf(made.made, { instanceOf: made })];
    return methods.flatMap((method) => (method.kind === "function" ? { ...method, self } : []));
  });
}

export function noteLooseSink(site: Site, self: Abstract, name: string): boolean {
  const { frame, receiver, node } = site;
  const first = node.op === "call" && node.args[0] ? nameAt(node.args[0]) : "";
  const sinks = (sinksAt(ANY, name) ?? []).filter(
    ({ around }) =>
      around === undefined || (around === first && node.op === "call" && node.args[0]?.op === "call"),
  );
  if (sinks.length === 0) return false;
  const words = wordsOf(receiver ? nameAt(receiver) : "");
  const isGivenSql = /sql|cypher/i.test(first) || (/sql/i.test(name) && /query|statement/i.test(first));
  // A framework may hand a tool its client, whose making is then out of sight.
  const isClient =
    self[0]?.kind === "unknown" &&
    /\b(?:client|session)$/.test(words) &&
    [frame.source, ...frame.program.classesIn(frame.source, frame.scope).map(({ made }) => made.source)].some(
      ({ packages }) => HTTP_PACKAGES.some((one) => packages.has(one)),
    );
  const isNamed = ({ on, capability }: Sink) =>
    on?.test(words) === true || (capability === "sql" ? isGivenSql : capability === "net" && isClient);
  const named = sinks.filter(isNamed);
  const possible = sinks.filter(({ capability, argument }) => capability === "sql" || argument === "this");
  if (named.length + possible.length > 0)
    note(site, named.length > 0 ? named : possible, self, named.length === 0);
  return named.length + possible.length > 0;
}
