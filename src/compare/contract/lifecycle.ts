// When the agent runs, whether it is a draft, and what it keeps between runs.
import { type Contract, INITIATIONS, type Lifecycle, MODES } from "../../contract/model.js";
import { type Difference, rising } from "../change.js";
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

  // An initiation that is not stated is taken to be the most that the mode allows.
  const initiationOf = ({ initiation, mode }: Lifecycle) =>
    initiation ?? (mode === "scheduled" ? "schedule" : "self");
  const [was, now] = [initiationOf(before), initiationOf(after)];
  const direction = rising(INITIATIONS.indexOf(was), INITIATIONS.indexOf(now));
  // A change that only follows from the new mode is not reported a second time.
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

export function* compareProvisional(before: Contract, after: Contract): Generator<Difference> {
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
}

export function* compareState(before: Contract, after: Contract): Generator<Difference> {
  if (flattened(before.state.scope) !== flattened(after.state.scope)) {
    const message = `the scope of its state changed ${fromTo(before.state.scope, after.state.scope)}`;
    yield { direction: "unclear", kind: "state", subject: "scope", path: ["state", "scope"], message };
  }
}
