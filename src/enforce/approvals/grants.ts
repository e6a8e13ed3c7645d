import { hash } from "node:crypto";
import type { Policy } from "../../contract/policy.js";
import type { Approval, Declaration } from "../../contract/model.js";
import { normalise } from "../../contract/names.js";
import { digest } from "../../store/format.js";
import { fingerprint } from "../calls/snapshot.js";
import type { Mode } from "../loading/loading.js";

export const DEFAULT_GRANT_TTL_MS = 15 * 60_000;

/**
 * What a grant is for: the declarations that an action may mean and that can be held for approval.
 * Spellings of one declaration share it. A name that fits several has its own, so that one grant is
 * never one call for each, and a grant for one of them never opens the rest.
 */
export interface GrantScope {
  readonly id: string;
  /** Empty when no call to the action is ever held. */
  readonly guarded: readonly Declaration[];
  /** The approvals that can hold one, and whether draft mode does. */
  readonly approvals: readonly Approval[];
  readonly heldAsDraft: boolean;
}

/** Gives the scope of an action of either type, or nothing if it is undeclared. */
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

/** The binding of a grant that holds for any arguments. */
export const ANY_ARGS = "any";

/** The binding of a grant to a snapshot of arguments. No arguments are the same as `{}`. */
export function bindingOf(args: unknown = {}): string {
  // Hashed, so that no argument reaches the store.
  return hash("sha256", fingerprint(args), "base64url");
}
