import { memoized } from "../../base/memo.js";
import { Coverage } from "../../contract/coverage.js";
import type { Policy, Request } from "../../contract/policy.js";
import { groupByKeys } from "../../base/group.js";
import type { Approval } from "../../contract/model.js";
import { NameIndex } from "../../contract/name-index.js";
import { normalise } from "../../contract/names.js";
import { isMap, type Path } from "../../base/data.js";
import { shorten } from "../../base/text/escape.js";
import { listed } from "../../base/text/phrases.js";
import { type Difference, keyed, split, type Topic } from "../change.js";
import { compareConditions, type Condition, conditionOf, probes } from "./conditions.js";
import { fromTo, named, requested } from "../wording.js";

type Sides<Value> = Readonly<Record<"before" | "after", Value>>;

/** Compares what a request that both sides declare has to wait for. */
export class ApprovalComparer {
  readonly #policies: Sides<Policy>;
  readonly #edited: Coverage;
  readonly #switchedOff: NameIndex<Approval>;
  readonly #condition = memoized(conditionOf);

  constructor(policies: Sides<Policy>, { before, after }: Sides<readonly Approval[]>) {
    const identity = ({ action, required, approver, condition }: Approval) =>
      JSON.stringify([action, required, approver, condition]);
    const { removed, added } = split(keyed(before, identity), keyed(after, identity));
    this.#policies = policies;
    this.#edited = new Coverage([...removed, ...added]);
    this.#switchedOff = new NameIndex(after, ({ action, required }) => (required ? undefined : action));
  }

  /** Whether the new side holds a request that has no arguments. */
  isHeld(request: Request): boolean {
    return this.#policies.after.decide(request).decision === "PENDING";
  }

  *compare(request: Request, declaredAt: Path): Generator<Difference> {
    const meant = (side: keyof Sides<Policy>) =>
      this.#policies[side].declarationsOf(request.action, request.type);
    const [old, current] = [meant("before"), meant("after")];
    const names = (declarations: typeof old) => JSON.stringify(declarations.map(({ name }) => name));
    // Most requests are untouched, however many approvals they have.
    if (names(old) === names(current) && !current.some((declaration) => this.#edited.covers(declaration)))
      return;

    const [before, after] = [
      this.#policies.before.approvalsOf(old),
      this.#policies.after.approvalsOf(current),
    ];
    const byApprover = (approvals: Approval[]) =>
      groupByKeys(approvals, ({ approver = "" }) => [normalise(approver)]);
    const { removed, added, kept } = split(byApprover(before), byApprover(after));

    if (removed.length > 0 && added.length > 0) {
      const who = (groups: Approval[][]) =>
        listed(
          groups.map(([first]) => first?.approver ?? "anyone"),
          "and",
        );
      const message = `the approver of ${requested(request)} changed ${fromTo(who(removed), who(added))}`;
      yield {
        direction: "unclear",
        ...topicOf(request),
        message,
        path: [...(added[0]?.[0]?.entryPath ?? []), "approver"],
      };
    }
    // Each approver apart, so that a limit on one is not lost behind a tighter one on another.
    const pairs = [...kept, { was: removed.flat(), now: added.flat() }];
    for (const { was, now } of pairs) yield* this.#judge(request, { before: was, after: now }, declaredAt);
  }

  *#judge(request: Request, approvals: Sides<readonly Approval[]>, declaredAt: Path): Generator<Difference> {
    const conditionsOf = (some: readonly Approval[]) =>
      some.map(({ condition }) => this.#condition(condition));
    const [before, after] = [conditionsOf(approvals.before), conditionsOf(approvals.after)];
    const direction = compareConditions(before, after);
    if (!direction) return;

    const [changed] = approvals.after;
    const [off] = this.#switchedOff.within(request.action).flat();
    const path = changed
      ? [...changed.entryPath, "condition"]
      : off
        ? [...off.entryPath, "required"]
        : declaredAt;
    const witness =
      direction === "unclear"
        ? undefined
        : direction === "widens"
          ? this.#witness(request, "after", probes(after, before))
          : this.#witness(request, "before", probes(before, after));
    if (witness) {
      const outcome =
        direction === "widens"
          ? "needed approval, and now runs without"
          : "ran without approval, and now needs it";
      yield {
        direction,
        ...topicOf(request),
        path,
        witness,
        message: `${requested(request)}${withArguments(witness.args)} ${outcome}`,
      };
      return;
    }
    const when = (conditions: readonly Condition[]) =>
      conditions.map(({ text }) => text || "always").join(" or ") || "never";
    const approver = (changed ?? approvals.before[0])?.approver;
    const what = `when ${requested(request)} needs approval${approver ? ` from ${named(approver)}` : ""}`;
    yield {
      direction,
      ...topicOf(request),
      path,
      message: `${what} changed ${fromTo(when(before), when(after))}`,
    };
  }

  /** The first probe that `decide` lets through on the lenient side, and holds on the other. */
  #witness(
    request: Request,
    lenient: keyof Sides<Policy>,
    candidates: Iterable<unknown>,
  ): Request | undefined {
    const strict = lenient === "after" ? "before" : "after";
    for (const args of candidates) {
      const probe = args === undefined ? request : { ...request, args };
      const answer = (side: keyof Sides<Policy>) => this.#policies[side].decide(probe).decision;
      if (answer(lenient) === "ALLOWED" && answer(strict) === "PENDING") return probe;
    }
    return undefined;
  }
}

const topicOf = ({ action }: Request): Topic => ({ kind: "approval", subject: action });

function withArguments(args: unknown): string {
  const flat = (value: unknown, name: string): string[] =>
    isMap(value)
      ? Object.entries(value).flatMap(([key, part]) => flat(part, name ? `${name}.${key}` : key))
      : [`${name} ${String(value)}`];
  return args === undefined ? "" : ` with ${shorten(listed(flat(args, ""), "and"))}`;
}
