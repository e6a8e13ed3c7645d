type Tell<News> = (news: News) => void;

/** A handler that fails neither loses the news, changes an answer nor ends the process. */
export function withFallback<News>(
  handler: ((news: News) => unknown) | undefined,
  fallback: Tell<News>,
): Tell<News> {
  if (!handler) return fallback;
  return (news) => void new Promise((resolve) => resolve(handler(news))).catch(() => fallback(news));
}

/** Tells when something starts to fail, and not again until it has worked or `kind` changes. */
export class Outage {
  #ongoing: string | undefined;

  constructor(private readonly tell: Tell<unknown>) {}

  begin(error: unknown, kind = ""): void {
    if (this.#ongoing !== kind) this.tell(error);
    this.#ongoing = kind;
  }

  end(): void {
    this.#ongoing = undefined;
  }
}
