import { existsSync } from "node:fs";
import { identityPath, saveIdentity } from "../../../beacon/identity-file.js";
import { createIdentity } from "../../../signing/identity.js";
import { defineCommand, type ExitStatus } from "../command.js";
import { IDENTITY_FORMAT, printIdentity } from "../own-identity.js";
import { newIdentityPassword } from "../password.js";

export default defineCommand({
  usage: "identity new [options]",
  operands: [0, 0],
  flags: {
    encrypt: { help: "Protect it with a password: typed, or ACLINT_IDENTITY_PASSWORD" },
    force: { help: "Replace the existing identity, whose key is then gone for good" },
    format: IDENTITY_FORMAT,
  },
  async run({ encrypt, force, format }): Promise<ExitStatus> {
    if (!force && existsSync(identityPath())) {
      throw new Error(`${identityPath()} already exists; --force would replace it, and lose its key`);
    }
    const identity = createIdentity();
    await saveIdentity(identity, { ...(encrypt && { password: newIdentityPassword }), overwrite: force });
    printIdentity(identity, encrypt, format);
    return 0;
  },
});
