/** Lines and columns as an editor shows them: from 1, and in UTF-16 units. */
export class Lines {
  readonly #text: string;
  #starts: number[] | undefined;

  constructor(text: string) {
    this.#text = text;
  }

  // Built on first use, because a file with no findings never needs it.
  get #lineStarts(): number[] {
    return (this.#starts ??= [
      0,
      ...Array.from(this.#text.matchAll(/\r\n?|\n/g), (m) => m.index + m[0].length),
    ]);
  }

  lineAt(offset: number): number {
    const starts = this.#lineStarts;
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  positionAt(offset: number): { line: number; column: number } {
    const line = this.lineAt(offset);
    return { line, column: offset - this.startOf(line) + 1 };
  }

  startOf(line: number): number {
    return this.#lineStarts[line - 1] ?? this.#text.length;
  }

  /** Where a line's text ends, before its line break. */
  endOf(line: number): number {
    const next = this.#lineStarts[line];
    if (next === undefined) return this.#text.length;
    return next - (next > 1 && this.#text.startsWith("\r\n", next - 2) ? 2 : 1);
  }

  textOf(line: number): string {
    return this.#text.slice(this.startOf(line), this.endOf(line));
  }
}
