import { hasIdentity, identityPath, loadIdentity, saveIdentity } from "../../beacon/identity-file.js";
import { createIdentity, type Identity, type PublicIdentity } from "../../signing/identity.js";
import { printable, printableJson } from "../../base/text/escape.js";
import { print, say } from "./output.js";
import { identityPassword } from "./password.js";

export function ownIdentity(): Promise<Identity> {
  return loadIdentity({ password: identityPassword });
}

/** The user's identity, created first if there is none. */
export async function ensureIdentity(): Promise<Identity> {
  if (hasIdentity()) return ownIdentity();
  const identity = createIdentity();
  try {
    await saveIdentity(identity);
  } catch (error) {
    // Another process may have created it meanwhile.
    if (hasIdentity()) return ownIdentity();
    throw error;
  }
  say(`created the identity ${identity.agentId} in ${identityPath()}`);
  return identity;
}

export const IDENTITY_FORMAT = { choices: ["text", "json"], help: "How to print the identity" } as const;

export function printIdentity({ agentId, publicKey }: PublicIdentity, encrypted: boolean, format: string) {
  const path = identityPath();
  if (format === "json") {
    print(printableJson(JSON.stringify({ agent_id: agentId, pubkey: publicKey, path, encrypted }, null, 2)));
  } else {
    const file = printable(path) + (encrypted ? " (encrypted)" : "");
    print(`agent id    ${agentId}\npublic key  ${publicKey}\nfile        ${file}`);
  }
}
