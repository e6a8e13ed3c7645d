/** Turns what a tool's handler was seen to do into what the tool reaches. */
import { splitCamelCase } from "../../../contract/names.js";
import { effectOfSql } from "../../evidence/operations.js";
import { UNSEEN_SQL } from "../../evidence/reach.js";
import type { Capability, Injection, Language, Reach, Tool, Unfollowed, Waypoint } from "../../model.js";
import { placeOf } from "../evaluate/values.js";
import { holdsInput, type Input, type Step, stringsIn, UNKNOWN_ATOM } from "./atoms.js";
import { type Fact, valuesIn } from "./facts.js";
import { ANY_ITEM, ANY_KEY } from "./members.js";
import type { Sink } from "./sinks.js";
import { hostPartOf, isInput, optionOf, type Pieces, type Target, targetsOf } from "./targets.js";
import { JOINED } from "./text.js";

const QUERY_START =
  /^\s*\(?(?:select\s|insert\s+(?:or\s|into\s)|update\s+\S+\s+set\s|delete\s+from\s|(?:create|drop|alter|truncate)\s+(?:\w+\s+){0,3}(?:table|database|schema|index|view)\b|with\s+\w+\s+as\s|(?:optional\s+)?match\s*\(|merge\s*\(|pragma\s|(?:describe|explain|show)\s)/i;

/** An argument of such a name is meant to be a command, a query or code. */
const MEANT_AS: Readonly<Record<Language, RegExp>> = {
  shell: /(?:^|_|[a-z](?=[A-Z]))(?:[cC]ommands?|[cC]md|[sS]cript|[cC]ode)(?:_?[lL]ine)?$/,
  sql: /(?:sql|query|queries|statements?|cypher|kql)(?:_?(?:text|string))?$/i,
  code: /(?:code|script|expr|expression|function|js|source|snippet)$/i,
};

/** A tool of such a name says that it runs any command, whatever it puts before that. */
const RUNS_COMMANDS = /^(?:(?:run|exec|execute)[_-]?(?:shell[_-]?)?(?:command|cmd|shell)|bash|shell)$/i;

/** What stands before a place in a shell's text at which a whole command begins. */
const BEFORE_COMMAND =
  /(?:^x?|[;&|\n]|\b(?:sudo|exec|time|nohup)|(?:sh|cmd|shell|\.exe)(?:\s+-\w+)*\s+(?:-l?c|\/c|-Command))\s*["']?$/i;

function waypointOf(step: Step): Waypoint {
  const { file, span } = placeOf(step);
  return { file, span, label: step.label };
}

const shown = (text: Pieces) => text.map((piece) => (typeof piece === "string" ? piece : "x")).join("");

interface SinkCall {
  readonly fact: Fact;
  readonly sink: Sink;
  readonly target: Target;
  readonly meant: readonly { readonly language: Language; readonly before: string }[];
}

export class Conclusions {
  readonly #tool: Tool;
  readonly #isValidated: boolean;

  /** `isValidated` says that the framework checks the arguments against their schema. */
  constructor(tool: Tool, isValidated: boolean) {
    this.#tool = tool;
    this.#isValidated = isValidated;
  }

  from(facts: readonly Fact[]): { reaches: Reach[]; unfollowed: Unfollowed[] } {
    const calls: SinkCall[] = [];
    for (const fact of facts)
      for (const sink of typeof fact.outcome === "string" ? [] : fact.outcome)
        for (const target of targetsOf(fact, sink))
          if (!fact.isInDoubt || isPlainly(target, fact))
            calls.push({ fact, sink, target, meant: this.#givenIn(target) });
    // A tool that runs whatever it is given is no narrower than it looks, so nothing is injected into it.
    // One that runs `kubectl ${command}` does look narrower than a shell.
    const given = new Set(
      calls
        .flatMap(({ meant }) => meant)
        .filter(({ language, before }) => language !== "shell" || BEFORE_COMMAND.test(before))
        .map(({ language }) => language),
    );
    return {
      reaches: calls.map((call) => this.#reachOf(call, given)),
      unfollowed: facts.filter((fact) => !calls.some((call) => call.fact === fact)).flatMap(unfollowedIn),
    };
  }

  /** The arguments that an input is, or is a part of. One that can only be a number, a flag or a choice is none. */
  #argumentsOf({ path, isParsed }: Input): string[] {
    const { parameters, closedParameters } = this.#tool;
    const names = [...(parameters?.keys() ?? [])];
    const links = path[0] === "context" && !parameters?.has("context") ? path.slice(1) : path;
    const [first = ANY_ITEM] = links;
    const written = links
      .map((link) => (link === ANY_ITEM || /^\d+$/.test(link) ? "[]" : `.${link}`))
      .join("")
      .slice(1);
    const deepest = names
      .filter((name) => `${written}.`.startsWith(`${name}.`) || written.startsWith(`${name}[`))
      .sort()
      .at(-1);
    const all = names.filter((name) => /^[^.[]+$/.test(name));
    const found =
      first === ANY_ITEM || first === ANY_KEY ? (all.length > 0 ? all : ["input"]) : [deepest ?? first];
    const isClosed = (name: string) =>
      (this.#isValidated || isParsed === true) &&
      [name, `${name}[]`].some((one) => closedParameters?.has(one));
    return found.filter((name) => !isClosed(name)).map((name) => name.replaceAll("[]", ""));
  }

  /** Each place where an argument is meant to be a program, with the text before it. */
  #givenIn({ programs, isFragment }: Target): SinkCall["meant"] {
    return programs.flatMap(({ language, text }) =>
      text.flatMap((piece, at) => {
        const names = isInput(piece) && !piece.quotedFor.includes(language) ? this.#argumentsOf(piece) : [];
        const before = shown(text.slice(0, at));
        // `LIKE '%${query}%'` takes a word to look for, and no query.
        const isInQuotes = language !== "shell" && before.split("'").length % 2 === 0;
        const isWhole = !isFragment && (text.length === 1 || (language === "sql" && at === 0));
        const isMeant = (name: string) => isWhole || (!isInQuotes && MEANT_AS[language].test(name));
        return names.some(isMeant) ? { language, before } : [];
      }),
    );
  }

  #reachOf({ fact, sink, target, meant }: SinkCall, given: ReadonlySet<Language>): Reach {
    const { capability, texts, programs } = target;
    const deciding = (capability === "net" ? texts.map(hostPartOf) : texts).flat().filter(isInput);
    const isData = ({ quotedFor }: Input) =>
      (capability === "sql" && quotedFor.includes("sql")) ||
      (capability === "eval" && quotedFor.includes("code"));
    const names = deciding.filter((input) => !isData(input)).flatMap((input) => this.#argumentsOf(input));
    const injections = programs.flatMap(({ language, text }) =>
      given.has(language)
        ? []
        : inputsOf(text, language).flatMap((input) => this.#injectionsBy(input, language)),
    );
    const namesProgram = ([first = "", next = " "]: Pieces) =>
      isInput(first) &&
      !first.isChecked &&
      this.#argumentsOf(first).length > 0 &&
      shown([next]).startsWith(" ");
    const [{ file, span }, { hosts, path }] = [placeOf(fact.at), fixedPartsOf(capability, texts)];
    return {
      file,
      span,
      capability,
      callee: fact.callee,
      arguments: [...new Set(names)].sort(),
      wholeArguments: texts.flatMap(([only, other]) =>
        only && !other && isInput(only) ? this.#argumentsOf(only) : [],
      ),
      shell: programs.some(({ language }) => language === "shell") || undefined,
      hosts,
      path,
      isTemporary: (sink.changes === "deletes" && isTemporary(fact, texts)) || undefined,
      via: fact.via.map(waypointOf),
      injections: [...new Map(injections.toReversed().map((one) => [one.argument, one])).values()].reverse(),
      runsGiven: meant.length > 0 || (capability === "exec" && texts.some(namesProgram)),
      operations: operationsOf(fact, sink, target),
    };
  }

  #injectionsBy(input: Input, language: Language): Injection[] {
    if (input.quotedFor.includes(language) || input.isChecked) return [];
    const joined = input.steps.findIndex(({ label }) => label === JOINED);
    const steps = input.steps.filter(({ label }, at) => label !== JOINED || at === joined).map(waypointOf);
    const isEnforced = this.#isValidated || input.isParsed === true;
    const names = this.#argumentsOf(input).filter(
      (name) => !isEnforced || !this.#tool.plainParameters?.has(name),
    );
    const isItsPurpose = (name: string) =>
      language === "shell" && MEANT_AS.shell.test(name) && RUNS_COMMANDS.test(this.#tool.name);
    return names.filter((name) => !isItsPurpose(name)).map((argument) => ({ argument, language, steps }));
  }
}

/** A shell still runs `$(…)` between double quotation marks, so they undo its own quoting. */
const inputsOf = (text: Pieces, language: Language): Input[] =>
  text.flatMap((piece, at) => {
    if (!isInput(piece)) return [];
    const isUndone =
      language === "shell" &&
      piece.quotedFor.join() === "shell" &&
      shown(text.slice(0, at)).split('"').length % 2 === 0;
    return isUndone ? { ...piece, quotedFor: [] } : piece;
  });

function isPlainly({ capability, texts }: Target, { at, self }: Fact): boolean {
  if (capability === "sql") return texts.some((text) => QUERY_START.test(shown(text)));
  return (
    at.source.isPython &&
    self.some((atom) => (atom.kind === "foreign" ? atom.package === "pathlib" : atom.kind !== "unknown"))
  );
}

function fixedPartsOf(capability: Capability, texts: readonly Pieces[]): Pick<Reach, "hosts" | "path"> {
  if (capability === "fs-read") return { path: texts.map(shown).sort().join("\0") };
  if (capability !== "net") return {};
  const hosts = texts
    .map(hostPartOf)
    .flatMap(([host, other]) =>
      typeof host === "string" && !other && /^(?:localhost|[\w-]+(?:\.[\w-]+)+)$/.test(host)
        ? host.toLowerCase()
        : [],
    );
  return { hosts: [...new Set(hosts)].sort() };
}

const TEMPORARY = /cache|(?<![a-z])(?:mk[ds])?te?mp(?:orary|file|dir|path)?(?![a-z])/i;

/** A path that is known is judged by itself. Any other is also judged by the call's words, and by what made it. */
function isTemporary({ at: { source, span }, args, self }: Fact, texts: readonly Pieces[]): boolean {
  const makers = [...self, ...(args[0] ?? [])].flatMap((atom) =>
    atom.kind === "foreign" ? [atom.package, atom.name] : [],
  );
  const clues = [source.text.slice(span.start, span.end), ...makers];
  const saysSo = (words: string) => TEMPORARY.test(splitCamelCase(words));
  const isOne = (text: Pieces) =>
    !/(?:^|[\\/])\.\.(?:[\\/]|$)/.test(shown(text)) &&
    text.some((piece) => (typeof piece === "string" ? saysSo(piece) : clues.some(saysSo)));
  return texts.length > 0 && texts.every(isOne);
}

const DESTROYS = /(?:^|[;&|])\s*(?:sudo\s+)?(?:rm|rmdir|del|shred|dd|mkfs|p?kill|killall|shutdown|reboot)\b/;
const HTTP_METHOD = /^(?:get|post|put|patch|delete|head)$/i;

/** What the call does, as far as its own words say: `DELETE` for a file, a command, a request or a statement. */
function operationsOf(fact: Fact, { changes }: Sink, { capability, texts }: Target): string[] {
  if (changes === "deletes") return ["DELETE"];
  if (capability === "exec") return texts.some((text) => DESTROYS.test(shown(text))) ? ["DELETE"] : [];
  if (capability === "sql" && fact.isSaidToBeSql && texts.flat().every((piece) => piece === UNKNOWN_ATOM))
    return [UNSEEN_SQL];
  if (capability === "sql") return texts.map(shown).filter((text) => effectOfSql(text));
  if (capability !== "net") return [];
  const words = [
    fact.callee.split(".").at(-1) ?? "",
    ...stringsIn([...optionOf(fact, "method"), ...(fact.args[0] ?? [])]),
  ];
  return words.filter((word) => HTTP_METHOD.test(word)).map((word) => word.toUpperCase());
}

function unfollowedIn(fact: Fact): Unfollowed[] {
  const { outcome, at, callee, self } = fact;
  if (outcome === "limit")
    return [{ ...placeOf(at), reason: "its code is too large to follow to its end", isLimit: true }];
  // A method of an argument or of a text is one of the language's own.
  const isUnknown = self.some(
    (atom) => atom.kind !== "constant" && atom.kind !== "foreign" && !holdsInput(atom),
  );
  return isUnknown && valuesIn(fact).flat().some(holdsInput)
    ? [{ ...placeOf(at), reason: `an argument goes to ${callee || "a function"}, which cannot be resolved` }]
    : [];
}
