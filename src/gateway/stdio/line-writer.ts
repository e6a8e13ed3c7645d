import type { Writable } from "node:stream";

/** More than one message of the greatest size, so that one large call never keeps a cancellation unread. */
const MAX_QUEUED_CHARACTERS = 16 * 2 ** 20;
const MAX_QUEUED_LINES = 1000;

/** Writes messages to one side, and says when that side has fallen too far behind to be given more. */
export class LineWriter {
  /** Resolves once nobody reads the stream any more. */
  readonly broken: Promise<void>;
  readonly #listeners = new Set<() => void>();
  #lines = 0;
  #characters = 0;

  constructor(private readonly stream: Writable) {
    this.broken = new Promise((resolve) => stream.on("error", () => resolve()));
  }

  get isFull(): boolean {
    return this.#lines > MAX_QUEUED_LINES || this.#characters > MAX_QUEUED_CHARACTERS;
  }

  write(line: string): void {
    if (!this.stream.writable) return;
    const { length } = line;
    this.#lines++;
    this.#characters += length;
    // The callback comes when the write fails too, so nothing waits on a broken stream.
    this.stream.write(`${line}\n`, () => {
      this.#lines--;
      this.#characters -= length;
      for (const listener of this.#listeners) listener();
    });
  }

  /** Resolves once the other side has taken all that was written, or to false if it takes no line in `idleMs`. */
  drained(idleMs?: number): Promise<boolean> {
    if (this.#lines === 0) return Promise.resolve(true);
    return new Promise((resolve) => {
      const timer = idleMs === undefined ? undefined : setTimeout(resolve, idleMs, false).unref();
      const onProgress = () => {
        timer?.refresh();
        if (this.#lines > 0) return;
        clearTimeout(timer);
        this.#listeners.delete(onProgress);
        resolve(true);
      };
      this.#listeners.add(onProgress);
    });
  }
}
