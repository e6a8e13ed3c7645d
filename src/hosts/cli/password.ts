import { createInterface } from "node:readline/promises";

const VARIABLE = "ACLINT_IDENTITY_PASSWORD";

/** From the environment, or else typed at the terminal: never an argument, which other users can see. */
export async function identityPassword(): Promise<string> {
  return process.env[VARIABLE] || ask("Password: ");
}

export async function newIdentityPassword(): Promise<string> {
  const password = await identityPassword();
  if (process.env[VARIABLE] || password === (await ask("Again: "))) return password;
  throw new Error("the two passwords differ");
}

async function ask(prompt: string): Promise<string> {
  if (!process.stdin.isTTY)
    throw new Error(`it needs a password: set ${VARIABLE}, or run this in a terminal`);
  // With no output stream, nothing typed is shown.
  const lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(prompt);
  try {
    for await (const line of lines) return line;
    throw new Error("no password was given");
  } finally {
    lines.close();
    process.stderr.write("\n");
  }
}
