// What `webhook send` and `udp send` share.
import { type SignedEnvelope, signEnvelope } from "../../signing/envelope.js";
import type { RetryOptions } from "../../beacon/retry.js";
import type { FlagValues } from "./command.js";
import { say } from "./output.js";
import { ensureIdentity } from "./own-identity.js";

export const MESSAGE_FLAGS = {
  kind: { value: "KIND", help: "The envelope's kind (default: hello)" },
  text: { value: "TEXT", help: "The envelope's text" },
} as const;

export const RETRIES: RetryOptions = {
  onRetry: ({ reason, wait }) => say(`${reason}; trying again in ${(wait / 1000).toFixed(1)} s`),
};

export async function signMessage(
  flags: FlagValues<typeof MESSAGE_FLAGS>,
  to: string,
): Promise<SignedEnvelope> {
  const { kind = "hello", text } = flags;
  if (kind.trim() === "") throw new Error("--kind must not be empty");
  return signEnvelope({ kind, from: "", to, text }, await ensureIdentity());
}
