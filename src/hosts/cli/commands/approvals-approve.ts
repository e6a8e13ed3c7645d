import { requestPayload } from "../../../enforce/requests/approval-request.js";
import { type OpenRequest, retrying } from "../../../enforce/requests/request-queue.js";
import { signEnvelope } from "../../../signing/envelope.js";
import { hasIdentity } from "../../../beacon/identity-file.js";
import type { Identity } from "../../../signing/identity.js";
import { printRequest } from "../approvals/display.js";
import { loginName, QUEUE_FLAGS, QUEUE_USAGE, requireRequest, withQueue } from "../approvals/queue.js";
import { defineCommand } from "../command.js";
import { ownIdentity } from "../own-identity.js";

export default defineCommand({
  usage: `approvals approve ID ${QUEUE_USAGE}`,
  operands: [1, 1],
  flags: QUEUE_FLAGS,
  run: (flags, [id = ""]) =>
    withQueue(flags, async (queue) => {
      let identity: Identity | undefined;
      const approved = await retrying(async () => {
        const request = await requireRequest(queue, id);
        if (request.answer?.approved === false) {
          throw new Error("that request was rejected, and a rejection stands until the request expires");
        }
        if (!request.grantors)
          return queue.update(request, { answer: { approved: true, approver: loginName() } });
        // A key made now would be one that no enforcer knows.
        if (!hasIdentity())
          throw new Error("that request needs a signature, and there is no identity to sign with");
        identity ??= await ownIdentity();
        return queue.update(request, { envelopes: withSignature(request, identity) });
      });
      printRequest(approved, flags.format);
      return 0 as const;
    }),
});

function withSignature({ content, grantors = [], envelopes }: OpenRequest, identity: Identity) {
  if (!grantors.flat().includes(identity.publicKey)) {
    throw new Error(`your key, ${identity.publicKey}, is not an approver's for that request`);
  }
  const others = envelopes.filter(({ pubkey }) => pubkey !== identity.publicKey);
  return [...others, signEnvelope(requestPayload(content), identity)];
}
