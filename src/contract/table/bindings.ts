import type { Data } from "../../base/data.js";
import { memoized } from "../../base/memo.js";
import { quote, shorten } from "../../base/text/escape.js";
import type { Use } from "../cel/check.js";
import type { FollowLinks } from "../cel/places.js";
import { compileExpression, type Program } from "../condition.js";
import { argumentsAsMeasures } from "../measures.js";
import { type Binding, type Contract, type Declaration, TABLE_KEY, type ToolTable } from "../model.js";

/** What a name in the table stands for. */
export interface DeclaredAction {
  /** A name that is declared as both is a side effect, which is the stricter. */
  readonly type: "permission" | "side_effect";
  readonly declarations: readonly Declaration[];
}

/** Text that two names share if they stand for the same declarations, as `pay` and `bank:pay` may. */
export const identityOf = ({ type, declarations }: DeclaredAction) =>
  JSON.stringify([type, ...new Set(declarations.map(({ name }) => name).sort())]);

/** A tool that the table binds to a declared action. */
export interface BoundTool extends DeclaredAction {
  /** Normalised. */
  readonly action: string;
  readonly binding: Binding;
}

/** Why a call of a tool is denied. No approval overrides it. */
export interface ToolDenial extends Partial<Pick<BoundTool, "action" | "type">> {
  readonly decision: "DENIED";
  readonly reason:
    | "malformed-table"
    | "unknown-tool"
    | "refused-tool"
    | "bad-binding"
    | "allow-if"
    | "unmeasurable"
    | "constraint";
  /** A sentence that a model can act on. It goes to logs too, so it holds no argument's value. */
  readonly message: string;
}

type ActionFinder = (action: string) => DeclaredAction | undefined;

/** A contract's tool table, indexed to turn a call of a tool into a request. */
export class ToolBindings {
  readonly #table: ToolTable | undefined;
  readonly #constrained: ReadonlySet<string>;
  readonly #rows = new Map<unknown, BoundTool | ToolDenial>();
  readonly #programOf: Record<Use, (expression: string) => Program>;

  constructor(
    { table, constraints }: Pick<Contract, "constraints"> & { readonly table?: ToolTable },
    actionNamed: ActionFinder,
    followLinks?: FollowLinks,
  ) {
    const compiler = (use: Use) => memoized((source: string) => compileExpression(source, use, followLinks));
    this.#programOf = { test: compiler("test"), measure: compiler("measure") };
    this.#table = table;
    this.#constrained = new Set(constraints.map(({ type }) => type));
    for (const binding of table?.bindings ?? [])
      this.#rows.set(binding.tool, this.#resolve(binding, actionNamed));
  }

  /** The name is typed loosely because it comes from a model. */
  find(tool: unknown): BoundTool | ToolDenial {
    const violation = this.#table?.violations[0];
    if (violation) {
      const why = `cannot be used, because the contract's tool table is malformed: ${violation.message}`;
      return toolDenial(tool, "malformed-table", why);
    }
    const row = this.#rows.get(tool);
    if (row) return row;
    return this.#table?.declared
      ? toolDenial(tool, "unknown-tool", "is not in the contract's tool table, so it cannot be used")
      : toolDenial(
          tool,
          "unknown-tool",
          `cannot be used, because the contract has no ${TABLE_KEY} tool table`,
        );
  }

  /** The measures of a call that meets the tool's `allow_if`. */
  admit(bound: BoundTool, args: unknown, user?: string): { readonly measures: Data } | ToolDenial {
    const { allowIf, measures } = bound.binding;
    if (allowIf) {
      const result = this.#programOf.test(allowIf.value)(args, user);
      if (!("value" in result && result.value === true)) {
        const detail = "error" in result ? `, which cannot be evaluated: ${result.error}` : "";
        return denialOf(bound, "allow-if", `must meet the condition ${shorten(allowIf.value, 500)}${detail}`);
      }
    }

    const measured = argumentsAsMeasures(args, this.#constrained, (type) =>
      measures.some((own) => own.type === type),
    );
    for (const { type, value: expression, path } of measures) {
      const result = this.#programOf.measure(expression)(args, user);
      if ("error" in result) {
        const why = `has no measure ${quote(type)}, since ${shorten(expression)} cannot be evaluated: ${result.error}`;
        return denialOf(bound, "unmeasurable", why);
      }
      // Under the key as it is written, so that two spellings of one type both count.
      measured.push([String(path.at(-1)), result.value]);
    }
    return { measures: Object.fromEntries(measured) };
  }

  #resolve(binding: Binding, actionNamed: ActionFinder): BoundTool | ToolDenial {
    const { tool, measures } = binding;
    const action = binding.action?.value;
    if (action === undefined)
      return toolDenial(tool, "refused-tool", "is refused by the contract, whatever its arguments");
    const declared = actionNamed(action);
    if (!declared)
      return toolDenial(
        tool,
        "bad-binding",
        `cannot be used, because its action ${quote(action)} is not declared`,
      );
    // A misspelt measure would otherwise let every call past the constraint that it was meant for.
    const stray = measures.find((measure) => !this.#constrained.has(measure.type));
    if (stray)
      return toolDenial(
        tool,
        "bad-binding",
        `cannot be used, because no constraint has its measure ${quote(stray.type)}`,
      );
    return { ...declared, action, binding };
  }
}

/** Denies one call of a tool that other arguments might get through. */
export function denialOf(
  { binding, action, type }: BoundTool,
  reason: ToolDenial["reason"],
  why: string,
): ToolDenial {
  return { decision: "DENIED", reason, message: `this call of ${quote(binding.tool)} ${why}`, action, type };
}

function toolDenial(tool: unknown, reason: ToolDenial["reason"], why: string): ToolDenial {
  const subject = typeof tool === "string" ? `the tool ${quote(tool)}` : "a tool with no name";
  return { decision: "DENIED", reason, message: `${subject} ${why}` };
}
