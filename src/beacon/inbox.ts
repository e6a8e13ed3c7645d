import type { Guard } from "./guard.js";
import { type OnError, reporter } from "./on-error.js";
import type { Envelope, Reply } from "./reply.js";

/** What every transport needs: the guard, and where its envelopes go. */
export interface Inbox {
  readonly guard: Guard;
  /** Called for each accepted envelope, in order. A webhook answers once it has settled. */
  readonly onEnvelope: (envelope: Envelope) => unknown;
  /** Is given what `onEnvelope` throws. A process warning by default. */
  readonly onError?: OnError;
}

/** Returns false if `onEnvelope` threw. It goes on after a failure, because every nonce is already spent. */
export async function deliver({ accepted }: Reply, { onEnvelope, onError }: Inbox): Promise<boolean> {
  let delivered = true;
  for (const envelope of accepted) {
    try {
      await onEnvelope(envelope);
    } catch (error) {
      reporter(onError)(error);
      delivered = false;
    }
  }
  return delivered;
}
