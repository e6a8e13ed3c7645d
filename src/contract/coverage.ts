import { allDeclarations } from "./declarations.js";
import type { Approval, Contract, Declaration } from "./model.js";
import { NameIndex } from "./name-index.js";

/** A limit keeps matching linear. An approval with more segments is cut short, which can only make it cover more. */
const MAX_SEGMENTS = 32;

/**
 * Finds the required approvals that cover a declaration. An approval covers a name that contains its action as
 * whole segments: `merge`, `github` and `github:merge` all cover `github:merge`.
 */
export class Coverage {
  readonly #index: NameIndex<Approval>;

  constructor(approvals: readonly Approval[]) {
    this.#index = new NameIndex(approvals, ({ action, required }) =>
      required ? action.split(":", MAX_SEGMENTS).join(":") : undefined,
    );
  }

  covers({ name }: Declaration): boolean {
    return this.#index.within(name).length > 0;
  }

  approvalsOf(declarations: readonly Declaration[]): Approval[] {
    const groups = new Set<readonly Approval[]>();
    for (const { name } of declarations) for (const group of this.#index.within(name)) groups.add(group);
    return [...groups].flat();
  }
}

/** The required approvals that cover no declared action. */
export function unusedApprovals(
  contract: Pick<Contract, "approvals" | "permissions" | "sideEffects">,
): Approval[] {
  const { approvals } = contract;
  const guarding = new Set(new Coverage(approvals).approvalsOf(allDeclarations(contract)));
  return approvals.filter((approval) => approval.required && !guarding.has(approval));
}
