import { CHARACTERS_PER_NODE, MAX_ALIASED_NODES, MAX_DEPTH } from "../../base/source/faults.js";
import type { Faults } from "../../base/source/faults.js";
import type { Node, Span } from "../../base/source/node.js";

interface Size {
  readonly weight: number;
  readonly height: number;
}

/**
 * Constants can repeat one another as YAML's aliases do, and double with each line. So they have the same
 * budget, on top of what the text could spell out.
 */
export class ExpansionBudget {
  readonly #faults: Faults;
  readonly #sizes = new WeakMap<Node, Size>();
  #left: number;

  constructor(text: string, faults: Faults) {
    this.#faults = faults;
    this.#left = MAX_ALIASED_NODES + text.length;
  }

  /** Pays for making a copy of some nodes, or of some text. */
  copy(copied: string | { readonly length: number }, span: Span): void {
    this.#spend(typeof copied === "string" ? copied.length / CHARACTERS_PER_NODE : copied.length, span);
  }

  /** Pays for a whole contract, with each repeat counted, since whoever reads it will meet each. */
  expand(root: Node): void {
    const { weight, height } = this.#sizeOf(root);
    if (height > MAX_DEPTH) this.#faults.tooDeep(root.span);
    this.#spend(weight, root.span);
  }

  #spend(weight: number, span: Span): void {
    if ((this.#left -= weight) >= 0) return;
    this.#faults.stop(`constants expand to more than the limit of ${MAX_ALIASED_NODES} nodes`, span);
  }

  #sizeOf(written: Node): Size {
    const node = written.target ?? written;
    if (typeof node.value === "string")
      return { weight: 1 + node.value.length / CHARACTERS_PER_NODE, height: 0 };
    const children = node.items ?? (node.entries && Array.from(node.entries.values(), (entry) => entry.node));
    if (!children) return { weight: 1, height: 0 };
    const size =
      this.#sizes.get(node) ??
      children
        .map((child) => this.#sizeOf(child))
        .reduce(
          (total, { weight, height }) => ({
            weight: total.weight + weight,
            height: Math.max(total.height, height + 1),
          }),
          { weight: 1, height: 1 },
        );
    this.#sizes.set(node, size);
    return size;
  }
}
