import { hasIdentity, identityPath, loadPublicIdentity } from "../../../beacon/identity-file.js";
import { defineCommand, type ExitStatus } from "../command.js";
import { IDENTITY_FORMAT, printIdentity } from "../own-identity.js";

export default defineCommand({
  usage: "identity show [options]",
  operands: [0, 0],
  flags: { format: IDENTITY_FORMAT },
  async run({ format }): Promise<ExitStatus> {
    if (!hasIdentity())
      throw new Error(`there is no identity at ${identityPath()}; run "aclint identity new"`);
    const identity = await loadPublicIdentity(identityPath());
    printIdentity(identity, identity.encrypted, format);
    return 0;
  },
});
