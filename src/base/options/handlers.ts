type Listener<Event> = (event: Event) => void;

/** Wraps a user's handler. If it throws or rejects, the event goes to `fallback`, and the caller is not affected. */
export function withFallback<Event>(
  handler: ((event: Event) => unknown) | undefined,
  fallback: Listener<Event>,
): Listener<Event> {
  if (!handler) return fallback;
  return (event) => void new Promise((resolve) => resolve(handler(event))).catch(() => fallback(event));
}

/** Reports the first failure of an outage. It reports again only after `end`, or for another `kind` of failure. */
export class Outage {
  #ongoing: string | undefined;

  constructor(private readonly report: Listener<unknown>) {}

  begin(error: unknown, kind = ""): void {
    if (this.#ongoing !== kind) this.report(error);
    this.#ongoing = kind;
  }

  end(): void {
    this.#ongoing = undefined;
  }
}
