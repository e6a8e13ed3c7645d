// The engine's second step: each rule's problems, placed in the text.
import { dotted, pointer, valueAt } from "../base/data.js";
import { Lines } from "../base/source/lines.js";
import { locate, type Place, reach } from "../base/source/locate.js";
import type { Node, Span } from "../base/source/node.js";
import { editFor, type Patch, patched } from "../base/source/patch.js";
import { reasonOf } from "../base/text/phrases.js";
import { sameMeaning } from "../contract/read.js";
import type { RuleSettings } from "./config.js";
import { type Diagnostic, type Excerpt, excerptOf } from "./diagnostic.js";
import type { Document, Examined } from "./examine.js";
import { itemAt } from "./item.js";
import {
  type AnyRule,
  type CodePlace,
  type Problem,
  readsAgents,
  type Rule,
  type RuleInfo,
  type SourceText,
  TABLE_RULE,
  TESTS_RULE,
} from "./rule.js";
import { hasSuppressions } from "./suppressions.js";

export interface RuleResults {
  /** Each has its rule's own severity. The next step applies the settings. */
  readonly diagnostics: readonly Diagnostic[];
  /** The ids of the rules that could not run on all of the source. */
  readonly skipped: ReadonlySet<string>;
  /** The other files that diagnostics stand in, by name. */
  readonly otherFiles: ReadonlyMap<string, SourceText>;
}

const NO_DOCUMENT: Node = { value: undefined, span: { start: 0, end: 0 } };

export function runRules(examined: Examined, all: readonly AnyRule[], settings?: RuleSettings): RuleResults {
  const { file, source, documents, calls, graph } = examined;
  const placer = new Placer({ ...source, file });
  const diagnostics: Diagnostic[] = [];
  const skipped = new Set(all.filter((rule) => !canJudge(rule, examined)).map(({ id }) => id));
  const isOn = ({ id }: RuleInfo) => settings?.get(id)?.severity !== "off";
  // A rule that is off still runs for a suppression's sake, which would otherwise look unused.
  const rules = hasSuppressions(source.comments) ? all : all.filter(isOn);
  const contractRules = rules.filter((rule): rule is Rule => "check" in rule && !readsAgents(rule));

  documents.forEach((document, index) => {
    const { root, input, unknown, invalid, sources } = document;
    const contract = { index, name: input.name ?? "", isAlone: documents.length === 1 };
    const readsAny = (rule: Rule, parts: Document["unknown"]) =>
      parts.size > 0 && rule.reads.some((part) => parts.has(part));
    const inDoubt = contractRules.filter((rule) => readsAny(rule, unknown) || readsAny(rule, invalid));
    const written = {
      ...document,
      skipped: inDoubt.filter((rule) => !rule.needsSources && isOn(rule)),
    };
    for (const rule of contractRules) {
      const isHeldBack = inDoubt.includes(rule);
      if (isHeldBack) skipped.add(rule.id);
      if (readsAny(rule, unknown)) {
        const isLocked = settings?.get(rule.id)?.lockedBy !== undefined;
        for (const problem of isLocked ? gapsFor(rule, document) : [])
          diagnostics.push({ ...placer.diagnose(rule, problem, root), contract });
        continue;
      }
      if (rule.needsSources && !sources && input.table.sources.length > 0) skipped.add(rule.id);
      const context = { options: settings?.get(rule.id)?.options ?? {}, written, sources };
      for (const problem of problemsOf(rule, () => rule.check(input, context))) {
        diagnostics.push({ ...placer.diagnose(rule, problem, root), contract, isHeldBack });
      }
    }
  });

  for (const rule of rules.filter((one) => "checkCall" in one)) {
    for (const call of calls) {
      if (call.contracts.length === 0) skipped.add(rule.id);
      for (const problem of problemsOf(rule, () => (call.contracts.length > 0 ? rule.checkCall(call) : []))) {
        diagnostics.push(placer.diagnose(rule, { ...problem, in: placer.here(call.span) }, call.action));
      }
    }
  }

  for (const rule of rules.filter(readsAgents)) {
    const options = settings?.get(rule.id)?.options;
    for (const problem of problemsOf(rule, () => graph?.problemsIn(file, rule, options) ?? []))
      diagnostics.push(placer.diagnose(rule, problem, NO_DOCUMENT));
  }
  return { diagnostics, skipped, otherFiles: placer.otherFiles };
}

/** A locked rule reports what keeps it from running, since the note on that can be turned off and fails nothing. */
function gapsFor(rule: Rule, { gaps, unknown, input }: Document): Problem[] {
  const needsTable = rule.needsSources ?? [TABLE_RULE, TESTS_RULE].includes(rule.id);
  if (needsTable && !unknown.has("table") && !input.table.declared) return [];
  return gaps
    .filter(({ sections }) =>
      rule.reads.some((read) => read === "data" || sections.some((one) => one === read)),
    )
    .map(({ path }) => ({
      path,
      message: `${path.length > 0 ? dotted(path) : "the contract"} is not fully known before run time, so this rule cannot run`,
      help: "write it out, or take it from a constant in this file",
    }));
}

/** Whether a check of this source has all that a rule could report in it. */
function canJudge(rule: AnyRule, { source, graph, mayLackAgents }: Examined): boolean {
  if (source.faults.length > 0) return false;
  return readsAgents(rule) ? graph !== undefined && !mayLackAgents : "checkText" in rule || !graph;
}

function problemsOf({ id }: RuleInfo, check: () => Iterable<Problem>): Problem[] {
  try {
    return [...check()];
  } catch (error) {
    throw new Error(`the rule ${id} failed: ${reasonOf(error)}`, { cause: error });
  }
}

/** Turns the paths that rules speak in into lines and columns. */
class Placer {
  readonly otherFiles = new Map<string, SourceText>();
  readonly #source: SourceText;
  readonly #lines = new Map<string, Lines>();

  constructor(source: SourceText) {
    this.#source = source;
  }

  here(span: Span): CodePlace {
    return { source: this.#source, span };
  }

  diagnose({ id, severity }: RuleInfo, problem: Problem, root: Node): Diagnostic {
    const { path, message, help, item = itemAt(root.value, path), related = [] } = problem;
    const excerpt = this.#excerptOf(problem.in ?? problem, root);
    if (problem.in && excerpt.file !== this.#source.file)
      this.otherFiles.set(excerpt.file, problem.in.source);
    return {
      ...excerpt,
      rule: id,
      severity,
      message,
      help,
      path: pointer(path),
      related: related.map((place) => ({ ...this.#excerptOf(place, root), label: place.label })),
      anchorLines: [
        excerpt.line,
        ...(problem.in
          ? decoratorLines(this.#linesOf(problem.in.source), excerpt.line)
          : this.#linesOfScalar(problem, root)),
      ],
      item,
      otherItem: problem.otherItem,
      ...remedies(root, problem, this.#source.text),
    };
  }

  #excerptOf(place: Place | CodePlace, root: Node): Excerpt {
    const source = "span" in place ? place.source : this.#source;
    const lines = this.#linesOf(source);
    const span = "span" in place ? place.span : locate(root, place, source.text, lines);
    return excerptOf(source.file, source.text, lines, span);
  }

  /** No comment can stand inside a scalar of several lines, so one above its key reaches into it. */
  #linesOfScalar({ path }: Place, root: Node): number[] {
    const { node, entry, alias } = reach(root, path);
    if (alias || node.entries || node.items) return [];
    return [node.span, ...(entry ? [entry.key] : [])].map(({ start }) =>
      this.#linesOf(this.#source).lineAt(start),
    );
  }

  #linesOf({ file, text }: SourceText): Lines {
    const lines = this.#lines.get(file) ?? new Lines(text);
    this.#lines.set(file, lines);
    return lines;
  }
}

/** People write a comment on a function above its decorators, so one there reaches the function's own line. */
function decoratorLines(lines: Lines, line: number): number[] {
  const [, indent] = /^(\s*)(?:async\s+)?(?:def|class)\s/.exec(lines.textOf(line)) ?? [];
  const found = [];
  for (let above = line - 1; indent !== undefined && above > 0; above--) {
    const text = lines.textOf(above);
    if (text.startsWith(`${indent}@`)) found.push(above);
    // Any other line of a decorator is indented further, or closes its arguments.
    else if (!text.startsWith(indent) || !/^[\s)#]/.test(text.slice(indent.length))) break;
  }
  return found;
}

function remedies(
  root: Node,
  { fix, suggestion }: Problem,
  text: string,
): Pick<Diagnostic, "fix" | "suggestion"> {
  if (fix && keepsMeaning(root.value, fix)) return { fix: editFor(root, fix, text) };
  const patch = fix ?? suggestion;
  const edit = patch && editFor(root, patch, text);
  return edit ? { suggestion: { patch, edit } } : {};
}

function keepsMeaning(data: unknown, patch: Patch): boolean {
  const respells = "set" in patch && Object.is(patch.set, valueAt(data, patch.path));
  return respells || sameMeaning(data, patched(data, patch));
}
