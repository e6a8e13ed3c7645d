/** What a contract would do with one tool's calls. A call that named no tool counts under its action. */
export interface ToolCount {
  readonly tool: string;
  calls: number;
  denied: number;
  held: number;
  /** Those that the log says too little about. */
  undecided: number;
}

export type Fate = "allowed" | "denied" | "held" | "undecided";

/** A model can make names up, and a long log must need no more memory than a short one. */
const MAX_TOOLS = 1000;
const OTHERS = "(other tools)";

export class ToolCounts {
  readonly #counts = new Map<string, ToolCount>();

  add(name: string, fate: Fate): void {
    const tool = this.#counts.has(name) || this.#counts.size < MAX_TOOLS ? name : OTHERS;
    const count = this.#counts.get(tool) ?? { tool, calls: 0, denied: 0, held: 0, undecided: 0 };
    this.#counts.set(tool, count);
    count.calls++;
    if (fate !== "allowed") count[fate]++;
  }

  /** The most often stopped first. */
  get all(): ToolCount[] {
    return [...this.#counts.values()].sort(
      (a, b) => b.denied + b.held - (a.denied + a.held) || (a.tool < b.tool ? -1 : 1),
    );
  }
}
