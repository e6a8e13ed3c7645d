import { pointer } from "../../src/base/data.js";
import { groupByKeys } from "../../src/base/group.js";
import { quote } from "../../src/base/text/escape.js";
import { didYouMean, suggester } from "../../src/base/text/nearest.js";
import { itemAt } from "../../src/check/item.js";
import { defineRule, type Problem } from "../../src/check/rule.js";
import { flawOf } from "../../src/contract/condition.js";
import type { Binding } from "../../src/contract/model.js";
import { Policy } from "../../src/contract/policy.js";
import { identityOf } from "../../src/contract/table/bindings.js";
import page from "./README.md";

const denied = (tool: string) => `so every call of ${quote(tool)} is denied`;

function* unevaluable({ tool, allowIf, measures }: Binding): Generator<Problem> {
  const expressions = [
    ...(allowIf ? [{ ...allowIf, use: "test", name: "allow_if" } as const] : []),
    ...measures.map((one) => ({ ...one, use: "measure", name: `the measure ${quote(one.type)}` }) as const),
  ];
  for (const { value, path, use, name } of expressions) {
    const flaw = flawOf(value, use);
    if (!flaw) continue;
    yield {
      path,
      message: `${name} cannot be evaluated, ${denied(tool)}: ${flaw.cause}`,
      help:
        flaw.help ??
        `write CEL over the call's arguments, such as ${use === "test" ? 'env == "test"' : "order.total"}`,
    };
  }
}

function* strayMeasures(bindings: readonly Binding[], types: ReadonlySet<string>): Generator<Problem> {
  const nearest = suggester([...types]);
  for (const { tool, measures } of bindings) {
    for (const { type, path } of measures.filter((measure) => !types.has(measure.type))) {
      const meant = nearest(type);
      yield {
        path,
        at: "key",
        item: `${tool} measures ${type}`,
        message: `no constraint has the type ${quote(type)}, ${denied(tool)}`,
        help: didYouMean(meant) ?? "add a constraint of that type, or remove the measure",
        suggestion: meant === undefined ? undefined : { path, renameTo: meant },
      };
    }
  }
}

/** `sharing` is the tools of one action. A model could pick the one that is not measured. */
function* unevenMeasures(sharing: readonly Binding[], types: ReadonlySet<string>): Generator<Problem> {
  const measuring = groupByKeys(sharing, ({ measures }) =>
    measures.map(({ type }) => type).filter((type) => types.has(type)),
  );
  for (const { tool, measures, path } of sharing) {
    const own = new Set(measures.map(({ type }) => type));
    // One finding for each tool, however many measures it lacks.
    for (const [type, [other]] of measuring) {
      if (own.has(type)) continue;
      yield {
        path,
        at: "key",
        item: `${tool} lacks ${type}`,
        message: `${quote(tool)} has the same action as ${quote(other?.tool ?? "")}, but not its measure ${quote(type)}, so it can get round that constraint`,
        help: "give each tool of an action the same measures, or give this tool an action of its own",
      };
      break;
    }
  }
}

export default defineRule({
  id: "AC905",
  name: "bad-binding",
  severity: "error",
  summary: "The tool table is malformed, or one of its rows cannot work.",
  page,
  reads: ["table", "permissions", "sideEffects", "constraints"],

  *check({ table, permissions, sideEffects, constraints }, { written: { root }, sources }) {
    for (const violation of table.violations) {
      const message = `${violation.message}; while the table is malformed, every tool call is denied`;
      yield { ...violation, message, item: `${itemAt(root.value, violation.path)} ${violation.item}` };
    }
    for (const { value, path } of table.sources) {
      const reason = sources?.unmatched.get(value);
      if (reason === undefined) continue;
      const help = "a source is a file, a folder or a glob, from the contract's own folder";
      yield {
        path,
        item: `source ${value}`,
        message: `the source ${reason}, so no tool there is checked`,
        help,
      };
    }
    if (table.bindings.length === 0) return;

    const malformed = new Set(table.violations.map(({ path }) => pointer(path)));
    const policy = new Policy({ permissions, sideEffects, constraints, approvals: [] });
    const nearest = suggester([...sideEffects.declared, ...permissions.declared].map(({ name }) => name));
    for (const binding of table.bindings) {
      const { tool, action } = binding;
      yield* unevaluable(binding);
      if (!action || malformed.has(pointer(action.path)) || policy.actionNamed(action.value)) continue;
      const meant = nearest(action.value);
      yield {
        path: action.path,
        item: `${tool}: ${action.value}`,
        message: `the action ${quote(action.value)} is not declared, ${denied(tool)}`,
        help: didYouMean(meant) ?? "declare it under permissions or side_effects",
        suggestion: meant === undefined ? undefined : { path: action.path, set: meant },
      };
    }

    const types = new Set(constraints.map(({ type }) => type));
    yield* strayMeasures(table.bindings, types);
    const byAction = groupByKeys(table.bindings, ({ action }) => {
      const declared = action && policy.actionNamed(action.value);
      return declared ? [identityOf(declared)] : [];
    });
    for (const sharing of byAction.values()) yield* unevenMeasures(sharing, types);
  },
});
