import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import type { Count, Limit, Store } from "../../store/store.js";
import { excess } from "./limits.js";
import type { Warn } from "../warnings.js";

export interface Invocation {
  readonly id: string;
  /** Absent when the store could not say. */
  readonly count: Count | undefined;
  /** Until then, its gated calls are not invocations themselves. */
  coversUntil: number;
}

// One for all enforcers: each storage slows every promise in the process, and is never collected.
const running = new AsyncLocalStorage<ReadonlyMap<Cadence, Invocation>>();

export function downgradeMessage(limit: Limit): string {
  return `${excess(limit, "invocation")}, from an agent whose contract says request-response and human-only`;
}

/** Notices an agent that claims to run on a person's request, and runs in a loop. */
export class Cadence {
  constructor(
    private readonly limit: Limit,
    private readonly store: Store,
    private readonly warn: Warn,
  ) {}

  /** The `invoke` that a call made now is part of. */
  current(now: number): Invocation | undefined {
    const invocation = running.getStore()?.get(this);
    return invocation && now <= invocation.coversUntil ? invocation : undefined;
  }

  async count(now: number): Promise<Count> {
    const count = await this.store.count(this.limit, now);
    if (count === "crossed") {
      this.warn({
        code: "LIFECYCLE_DOWNGRADE_WARNING",
        severity: "high",
        message: downgradeMessage(this.limit),
      });
    }
    return count;
  }

  async run<Result>(now: number, count: Count | undefined, work: () => Result): Promise<Awaited<Result>> {
    const invocation = { id: randomUUID(), count, coversUntil: now + this.limit.windowMs };
    const outer = [...(running.getStore() ?? [])].filter(([, { coversUntil }]) => coversUntil > -Infinity);
    try {
      return await running.run(new Map(outer).set(this, invocation), work);
    } finally {
      // A timer that it left behind keeps its context, and must not keep its cover.
      invocation.coversUntil = -Infinity;
    }
  }

  reset(): Promise<void> {
    return this.store.reset(this.limit.key);
  }
}
