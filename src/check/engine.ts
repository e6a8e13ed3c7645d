import { inspect } from "../contract/inspect.js";
import { sameMeaning } from "../contract/read.js";
import { type Validator, violationsOf } from "../base/schema/violations.js";
import { Lines } from "../base/source/lines.js";
import { locate, reach, unknownPaths } from "../base/source/locate.js";
import type { Node, Source, Span } from "../base/source/node.js";
import { type Edit, editFor, type Patch, patched } from "../base/source/patch.js";
import { type Data, isMap, type Path, valueAt } from "../base/data.js";
import { reasonOf } from "../base/text/phrases.js";
import type { Catalogue } from "./catalogue.js";
import { itemAt } from "./item.js";
import { type AnyRule, type Problem, type Rule, SCHEMA_RULE, type Severity, type RuleInput } from "./rule.js";
import { suppressionsIn, Suppressor } from "./suppressions.js";

export interface Setting {
  readonly severity?: Severity | "off";
  readonly options?: Data;
}

export interface Plan {
  readonly catalogue: Catalogue;
  /** By rule id. A rule with no entry runs as it is defined. */
  readonly settings?: ReadonlyMap<string, Setting>;
  /** A team's own schemas, checked on top of ours. */
  readonly schemas?: readonly Validator[];
  /** Whether documents may hold values that are known only at run time. */
  readonly embedded?: boolean;
  readonly now?: () => number;
}

/** A problem, placed in the text. */
export interface Report {
  readonly rule: AnyRule;
  readonly severity: Severity;
  readonly message: string;
  readonly help?: string;
  readonly path: Path;
  readonly span: Span;
  readonly item: string;
  /** Keeps the meaning. */
  readonly fix?: Edit;
  readonly suggestion?: { readonly patch: Patch; readonly edit: Edit };
}

export interface Outcome {
  /** In the order of the text. */
  readonly reports: readonly Report[];
  /**
   * What the rules make of the parts that break the schema. A schema error speaks for these, so they are
   * to be shown only once that error is hidden: a known typo must not hide a new wildcard beside it.
   */
  readonly heldBack: readonly Report[];
  /** The ids of the rules that could not run on all of the source. */
  readonly skipped: ReadonlySet<string>;
  readonly lines: Lines;
}

export function lintSource(source: Source, plan: Plan): Outcome {
  const { catalogue, settings } = plan;
  const lines = new Lines(source.text);
  const suppressor = new Suppressor(suppressionsIn(source, lines), catalogue, plan.now ?? Date.now);
  const skipped = new Set(source.faults.length > 0 ? catalogue.rules.map(({ id }) => id) : []);
  const severityOf = (rule: AnyRule) => settings?.get(rule.id)?.severity ?? rule.severity;
  const dataRules = catalogue.rules.filter((rule) => "check" in rule);
  const [reports, heldBack]: [Report[], Report[]] = [[], []];

  for (const root of source.documents) {
    const { subject, leftOut, onlyInvalid, violations, gaps } = examine(root, plan);
    const cannotRun =
      leftOut.size > 0 ? dataRules.filter(({ reads }) => reads.some((one) => leftOut.has(one))) : [];
    const written = {
      root,
      violations,
      gaps,
      skipped: cannotRun.filter((rule) => severityOf(rule) !== "off"),
    };
    const owner = source.documents.length > 1 ? `${subject.name ?? ""}: ` : "";

    const run = (rule: Rule, into: Report[]) => {
      const severity = severityOf(rule);
      // A rule that is off still runs for a suppression's sake, which would otherwise look unused.
      if (severity === "off" && suppressor.isEmpty) return;
      for (const problem of problemsOf(rule, subject, {
        options: settings?.get(rule.id)?.options ?? {},
        written,
      })) {
        const { path, message, help } = problem;
        const span = locate(root, problem, source.text, lines);
        const suppressed =
          !suppressor.isEmpty && suppressor.suppresses(rule.id, linesOf(root, path, span, lines));
        if (suppressed || severity === "off") continue;
        const item = owner + (problem.item ?? itemAt(root.value, path));
        into.push({
          rule,
          severity,
          message,
          help,
          path,
          span,
          item,
          ...remedies(root, problem, source.text),
        });
      }
    };
    const before = reports.length;
    for (const rule of dataRules) if (!cannotRun.includes(rule)) run(rule, reports);
    const told = reports.slice(before).some(({ rule }) => rule.id === SCHEMA_RULE);
    for (const rule of cannotRun) {
      skipped.add(rule.id);
      if (onlyInvalid) run(rule, told ? heldBack : reports);
    }
  }

  const text = { faults: source.faults, suppressions: suppressor.flawed(skipped) };
  for (const rule of catalogue.rules) {
    const severity = severityOf(rule);
    if ("check" in rule || severity === "off") continue;
    for (const fault of rule.checkText(text))
      reports.push({ item: fault.message, ...fault, rule, severity, path: [] });
  }
  return { reports: tidied(reports), heldBack: tidied(heldBack), skipped, lines };
}

function examine(root: Node, { embedded, schemas = [] }: Plan) {
  const data = root.value;
  const { contract, violations, gaps, leftOut } = inspect(data, embedded ? unknownPaths(root) : []);
  const wholeData = isMap(data) && gaps.length === 0;
  const extra = wholeData ? schemas.flatMap((schema) => violationsOf(schema, data, "the contract")) : [];
  return {
    subject: { ...contract, data: wholeData ? data : {} },
    leftOut: new Set<keyof RuleInput>(wholeData ? leftOut : [...leftOut, "data"]),
    violations: [...violations, ...extra],
    gaps,
    /** Whether all that is left out is there to be read, and only breaks the schema. */
    onlyInvalid: wholeData && violations.length > 0,
  };
}

function problemsOf(rule: Rule, ...args: Parameters<Rule["check"]>): Problem[] {
  try {
    return [...rule.check(...args)];
  } catch (error) {
    throw new Error(`the rule ${rule.id} failed: ${reasonOf(error)}`, { cause: error });
  }
}

/** No comment can stand inside a scalar of several lines, so one above its key reaches into it. */
function linesOf(root: Node, path: Path, span: Span, lines: Lines): number[] {
  const { node, entry, alias } = reach(root, path);
  const isScalar = !alias && !node.entries && !node.items;
  const starts = isScalar ? [span.start, node.span.start, entry?.key.start ?? span.start] : [span.start];
  return starts.map((offset) => lines.lineAt(offset));
}

function remedies(
  root: Node,
  { fix, suggestion }: Problem,
  text: string,
): Pick<Report, "fix" | "suggestion"> {
  if (fix && keepsMeaning(root.value, fix)) return { fix: editFor(root, fix, text) };
  const patch = fix ?? suggestion;
  const edit = patch && editFor(root, patch, text);
  return edit ? { suggestion: { patch, edit } } : {};
}

function keepsMeaning(data: unknown, patch: Patch): boolean {
  const respells = "set" in patch && Object.is(patch.set, valueAt(data, patch.path));
  return respells || sameMeaning(data, patched(data, patch));
}

/** In order, and each once: an alias, or a constant that two contracts share, can lead to one mistake twice. */
function tidied(reports: readonly Report[]): Report[] {
  const seen = new Set<string>();
  const distinct = reports.filter(({ rule, span, message }) => {
    const identity = `${rule.id} ${span.start} ${message}`;
    return !seen.has(identity) && seen.add(identity);
  });
  return distinct.sort((a, b) => a.span.start - b.span.start);
}
