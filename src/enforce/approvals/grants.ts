import { hash } from "node:crypto";
import type { Policy } from "../../contract/policy.js";
import type { Approval, Declaration } from "../../contract/model.js";
import { normalise } from "../../contract/names.js";
import { digest } from "../../store/format.js";
import { fingerprint } from "../calls/snapshot.js";
import type { Mode } from "../loading/loading.js";

export const DEFAULT_GRANT_TTL_MS = 15 * 60_000;

/**
 * The declarations that a grant applies to: those that an action's name matches and that can be held.
 * All spellings of one declaration have the same scope. A name that matches several declarations has a scope
 * of its own, so its grant serves one call in all, and a grant for one of them does not open the others.
 */
export interface GrantScope {
  readonly id: string;
  /** Empty when no call to the action is ever held. */
  readonly guarded: readonly Declaration[];
  /** The approvals that can hold a call to the action. */
  readonly approvals: readonly Approval[];
  /** Whether draft mode holds such a call, whatever the approvals say. */
  readonly heldAsDraft: boolean;
}

/** Makes a cached lookup from an action of either type to its scope. An undeclared action has none. */
export function scopeFinder(policy: Policy, mode: Mode): (action: unknown) => GrantScope | undefined {
  const known = new Map<string, GrantScope>();
  const isHeldAsDraft = ({ irreversible }: Declaration) => mode === "draft" && irreversible;
  const isGuarded = (declaration: Declaration) =>
    isHeldAsDraft(declaration) || policy.approvalsOf([declaration]).length > 0;

  return (action) => {
    if (typeof action !== "string") return undefined;
    const name = normalise(action);
    if (known.has(name)) return known.get(name);
    const declared = ["permission", "side_effect"].flatMap((type) => policy.declarationsOf(name, type));
    if (declared.length === 0) return undefined;
    const guarded = declared.filter(isGuarded);
    const names = [...new Set(guarded.map((declaration) => declaration.name))].sort();
    const scope = {
      id: digest(JSON.stringify(names)),
      guarded,
      approvals: policy.approvalsOf(guarded),
      heldAsDraft: guarded.some(isHeldAsDraft),
    };
    known.set(name, scope);
    return scope;
  };
}

/** Stands in a grant's key for the arguments, when the grant is for any arguments. */
export const ANY_ARGS = "any";

/** Stands in a grant's key for one snapshot of arguments. A call without arguments is the same as one with `{}`. */
export function bindingOf(args: unknown = {}): string {
  // They are hashed, so that a grant puts no argument in the store.
  return hash("sha256", fingerprint(args), "base64url");
}

/** One list of signers for each approval that a call needs. Someone in each list must approve. */
export type Grantors = readonly (readonly string[])[];
