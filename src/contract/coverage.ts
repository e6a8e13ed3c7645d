import type { Approval, Declaration } from "./model.js";
import { NameIndex } from "./name-index.js";

/** Keeps matching linear. An approval with more segments goes by its first ones, and so only covers more. */
const MAX_SEGMENTS = 32;

/** Which required approvals cover which declarations: those whose action is a run of the name's segments. */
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

/** The required approvals that cover none of the declarations. */
export function idleApprovals(
  approvals: readonly Approval[],
  declarations: readonly Declaration[],
): Approval[] {
  const guarding = new Set(new Coverage(approvals).approvalsOf(declarations));
  return approvals.filter((approval) => approval.required && !guarding.has(approval));
}
