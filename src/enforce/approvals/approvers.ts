import { canonicalJson } from "../../signing/canonical-json.js";
import { numberOf } from "../../signing/fields.js";
import { createGuard, type Guard } from "../../beacon/guard.js";
import { readPublicKey } from "../../signing/keys.js";
import type { Approval } from "../../contract/model.js";
import { normalise } from "../../contract/names.js";
import { isPlainObject } from "../../base/options/plain-data.js";
import { quote } from "../../base/text/escape.js";
import { isMemoryStore } from "../../store/memory.js";
import type { GrantScope } from "./grants.js";
import type { Enforceable } from "../loading/loading.js";
import type { EnforcerSettings } from "../options.js";
import { type ApprovalCommand, commandIn } from "./approval-command.js";

/** A verified command and its signer, or why the envelope is refused. */
export type OpenedEnvelope =
  | { readonly command: ApprovalCommand; readonly signer: string; readonly signedAt: number }
  | { readonly refusal: string; readonly storeError?: unknown };

/** The people whose signatures count, under the names that the contract gives them. */
export class Approvers {
  readonly #keysByName = new Map<string, string[]>();
  readonly #everyone: readonly string[];
  readonly #guard: Guard;
  readonly #contractHash: string;
  #storeError: unknown;

  constructor(
    keys: unknown,
    { contract, hash }: Enforceable,
    { now, store, warn, observe }: EnforcerSettings,
  ) {
    if (!isPlainObject(keys)) throw new TypeError("approvers must map each approver's name to public keys");
    for (const [name, written] of Object.entries(keys)) {
      const known = this.#keysByName.get(normalise(name)) ?? [];
      this.#keysByName.set(normalise(name), [...known, ...[written].flat().map((key) => hexOf(name, key))]);
    }
    this.#everyone = [...new Set([...this.#keysByName.values()].flat())];
    this.#contractHash = hash;
    this.#guard = createGuard({
      now,
      store,
      trust: { allowed: this.#everyone },
      // The scope ignores the state key, so that two tenants of one contract cannot both use one envelope.
      scope: `approvals:${contract.name ?? ""}`,
      // `open` reports a failure of the store in its result.
      onError: (error) => (this.#storeError = error),
    });
    if (isMemoryStore(store) && !observe) {
      const message =
        "approvers is used with the memory store, so each new process takes a used approval again, and aclint approvals cannot see the requests; pass a durable store";
      warn({ code: "APPROVERS_WITH_MEMORY_STORE", severity: "high", message });
    }
    for (const name of namesIn(contract.approvals.filter(({ required }) => required))) {
      if (this.#keysByName.get(name)?.length) continue;
      const message = `approvers has no key for ${quote(name)}, so what that approver must allow stays held`;
      warn({ code: "APPROVER_HAS_NO_KEY", severity: "medium", message });
    }
  }

  /** One list of keys for each approver that the approvals name. When they name nobody, any approver will do. */
  grantorsOf(approvals: readonly Approval[]): (readonly string[])[] {
    const names = namesIn(approvals);
    return names.length > 0 ? names.map((name) => this.#keysByName.get(name) ?? []) : [this.#everyone];
  }

  /** A signer as the audit log names them: `finance (KEY)`. */
  describe(key: string): string {
    const names = [...this.#keysByName].filter(([, keys]) => keys.includes(key)).map(([name]) => name);
    return `${names.join("/")} (${key})`;
  }

  /** Whether this signer may approve any call in the scope. `grantorsOf` decides for a particular call. */
  mayApprove(signer: string, { guarded, heldAsDraft, approvals }: GrantScope): boolean {
    if (guarded.length === 0 || heldAsDraft) return true;
    return approvals.some((approval) => this.grantorsOf([approval]).flat().includes(signer));
  }

  /** Checks that an envelope is signed by an approver, is fresh and unused, and is for this contract. */
  async open(signed: string | object): Promise<OpenedEnvelope> {
    const { body, accepted } = await this.#guard.receive(
      typeof signed === "string" ? signed : canonicalJson(signed),
    );
    const [[result, ...others], [envelope]] = [body.results, accepted];
    if (!result || others.length > 0) return { refusal: "it must be exactly one envelope" };
    if (result.reason === "store_unavailable")
      return { refusal: result.reason, storeError: this.#storeError };
    if (!envelope?.pubkey) return { refusal: result.reason };
    const command = commandIn(envelope);
    if (!command) return { refusal: "it is not an approval or a cadence reset that this aclint can read" };
    if (envelope.contract_hash !== this.#contractHash) {
      return { refusal: "it was signed for another contract, or another revision of this one" };
    }
    return { command, signer: envelope.pubkey, signedAt: (numberOf(envelope.ts) ?? 0) * 1000 };
  }
}

function namesIn(approvals: readonly Approval[]): string[] {
  return [...new Set(approvals.map(({ approver = "" }) => normalise(approver)))].filter(Boolean);
}

function hexOf(name: string, written: unknown): string {
  const key = readPublicKey(written);
  if (key) return key.hex;
  throw new TypeError(
    `the approver ${quote(name)} needs a public key of 64 hex digits: see aclint identity show`,
  );
}
