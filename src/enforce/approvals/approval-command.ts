// What `aclint approve` signs and an enforcer reads: the payload of a Beacon envelope.
import type { Payload } from "../../signing/envelope.js";
import type { Data } from "../../base/data.js";

export type ApprovalCommand =
  /** Without `args`, it is for one call with any arguments. */
  | { readonly kind: "approval"; readonly action: string; readonly args?: unknown }
  | { readonly kind: "cadence_reset" };

/** The fields that every signed envelope has. */
export const ENVELOPE_FIELDS = ["v", "ts", "nonce", "agent_id", "pubkey", "sig", "kind"];

export function payloadOf(command: ApprovalCommand, contractHash: string): Payload {
  return { ...command, contract_hash: contractHash };
}

/** Reads the command in an envelope. An unknown field gets it refused, because that may be a restriction. */
export function commandIn(envelope: Data): ApprovalCommand | undefined {
  const { kind, action, args } = envelope;
  const own = Object.keys(envelope).filter(
    (name) => name !== "contract_hash" && !ENVELOPE_FIELDS.includes(name),
  );
  if (kind === "cadence_reset" && own.length === 0) return { kind };
  if (kind !== "approval" || typeof action !== "string") return undefined;
  if (own.some((name) => name !== "action" && name !== "args")) return undefined;
  return args === undefined ? { kind, action } : { kind, action, args };
}
