// What a contract claims about the agent as a whole.
import {
  type Contract,
  INITIATIONS,
  type Lifecycle,
  MODES,
  OBSERVABILITY_LEVELS,
  RISK_LEVELS,
} from "../../contract/model.js";
import { type Difference, keyed, rising, split } from "../change.js";
import { compareSentences, gistOf } from "./sentences.js";
import { flattened, fromTo } from "../wording.js";

export function* compareLifecycle(
  { lifecycle: before }: Contract,
  { lifecycle: after }: Contract,
): Generator<Difference> {
  const modeChange =
    before.mode === after.mode ? undefined : rising(MODES.indexOf(before.mode), MODES.indexOf(after.mode));
  if (modeChange) {
    yield {
      direction: modeChange,
      kind: "lifecycle",
      subject: "mode",
      path: ["lifecycle", "mode"],
      message: `the mode changed from ${before.mode} to ${after.mode}`,
    };
  }

  const initiationOf = ({ initiation, mode }: Lifecycle) =>
    initiation ?? (mode === "scheduled" ? "schedule" : "self");
  const [was, now] = [initiationOf(before), initiationOf(after)];
  const direction = rising(INITIATIONS.indexOf(was), INITIATIONS.indexOf(now));
  const followsMode = direction === modeChange && !(before.initiation && after.initiation);
  if (was !== now && !followsMode) {
    const message = `the initiation changed from ${before.initiation ?? "unstated"} to ${after.initiation ?? "unstated"}`;
    yield { direction, kind: "lifecycle", subject: "initiation", path: ["lifecycle", "initiation"], message };
  }

  const cameWithMode = modeChange && !(before.idleBehavior && after.idleBehavior);
  if (flattened(before.idleBehavior) !== flattened(after.idleBehavior) && !cameWithMode) {
    const message = `idle_behavior changed ${fromTo(before.idleBehavior?.trim(), after.idleBehavior?.trim())}`;
    yield {
      direction: "unclear",
      kind: "lifecycle",
      subject: "idle_behavior",
      path: ["lifecycle", "idle_behavior"],
      message,
    };
  }
}

export function* compareOversight(before: Contract, after: Contract): Generator<Difference> {
  if (Boolean(before.provisional) !== Boolean(after.provisional)) {
    const message = after.provisional
      ? "the contract is now a draft"
      : "the contract is no longer a draft, so an enforcer in full mode loads it";
    yield {
      direction: after.provisional ? "narrows" : "widens",
      kind: "lifecycle",
      subject: "provisional",
      path: ["provisional"],
      message,
    };
  }

  if (before.risk !== after.risk) {
    const rank = ({ risk }: Contract) => (risk ? RISK_LEVELS.indexOf(risk) : -1);
    const message = `the risk changed from ${before.risk ?? "unstated"} to ${after.risk ?? "unstated"}`;
    yield {
      direction: rising(rank(after), rank(before)),
      kind: "risk",
      subject: "level",
      path: ["risk", "level"],
      message,
    };
  }

  const [was, now] = [before.observability.level, after.observability.level];
  if (was !== now) {
    // Prose is more than none, but cannot be weighed against a level.
    const rank = (level: typeof was) => OBSERVABILITY_LEVELS.indexOf(level ?? "basic");
    const comparable = was === "none" || now === "none" || (was && now);
    const message = `observability changed from ${was ?? "a description"} to ${now ?? "a description"}`;
    yield {
      direction: comparable ? rising(rank(now), rank(was)) : "unclear",
      kind: "observability",
      subject: "level",
      path: after.observability.path,
      message,
    };
  }

  if (was === now) {
    const records = ({ observability }: Contract) =>
      keyed(
        observability.records.map((name) => ({ name, path: observability.path })),
        ({ name }) => gistOf(name),
      );
    const { removed, added } = split(records(before), records(after));
    yield* compareSentences(
      { kind: "observability", noun: "record of observability" },
      "narrows",
      removed,
      added,
      after.observability.path,
    );
  }

  if (flattened(before.state.scope) !== flattened(after.state.scope)) {
    const message = `the scope of its state changed ${fromTo(before.state.scope, after.state.scope)}`;
    yield { direction: "unclear", kind: "state", subject: "scope", path: ["state", "scope"], message };
  }
}

export function* compareSecurity(
  { security: before }: Contract,
  { security: after }: Contract,
): Generator<Difference> {
  // Of two artifacts with one name, the one that is not protected counts.
  const byName = ({ flags }: typeof before) =>
    keyed(
      flags.toSorted((a, b) => Number(b.on) - Number(a.on)),
      ({ value }) => value,
    );
  const { removed, kept } = split(byName(before), byName(after));
  for (const { value, flag } of removed.filter(({ on }) => on)) {
    yield {
      direction: "unclear",
      kind: "security",
      subject: flag,
      path: ["artifacts"],
      message: `${value} is gone, with the artifact`,
    };
  }
  for (const { key, was, now } of kept) {
    if (was.on === now.on) continue;
    yield {
      direction: now.on ? "narrows" : "widens",
      kind: "security",
      subject: now.flag,
      path: now.path,
      message: `${key} is now ${now.on ? "on" : "off"}`,
    };
  }
  const [was, now] = [before, after].map(({ transport }) =>
    flattened(transport) === "none" ? undefined : flattened(transport),
  );
  if (was !== now) {
    const direction = now === undefined ? "widens" : was === undefined ? "narrows" : "unclear";
    const message = `transport_security changed ${fromTo(before.transport, after.transport)}`;
    yield {
      direction,
      kind: "security",
      subject: "transport_security",
      path: ["security", "transport_security"],
      message,
    };
  }
}
