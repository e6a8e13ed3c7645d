import fc from "fast-check";
import { expect, test } from "vitest";
import { serverChanges } from "../../src/compare/inventory/servers.js";

const SERVER = {
  name: "db",
  command: "npx",
  args: ["server"],
  url: "https://example.com",
  env: {},
  headers: {},
};

/** As issued by a service: long, with digits among its letters. */
const token = fc.stringMatching(/^[\w-]{8,24}[a-z]\d[a-zA-Z][\w-]{8,24}$/);
/** As chosen by a person, and so with no shape to go by. */
const password = fc.stringMatching(/^zq[a-z]{4,10}$/);

const PLACES = [
  (secret) => ({ command: secret }),
  (secret) => ({ args: [secret] }),
  (secret) => ({ args: [`--key=${secret}`, `-p${secret}`, `KEY=${secret}`] }),
  (secret) => ({ args: ["--password", `/${secret}`] }),
  (secret) => ({ args: ["--header", `Authorization: Bearer ${secret}`] }),
  (secret) => ({ args: [`postgres://me:${secret}@db/app`] }),
  (secret) => ({ url: `https://${secret}:${secret}@${secret}.example.org/${secret}?${secret}#${secret}` }),
  (secret) => ({ env: { KEY: secret }, headers: { Key: secret }, other: { key: secret } }),
];
const TOKEN_PLACES = [(secret) => ({ args: [`/${secret}`, `--${secret}`, `@a/${secret}`] })];

test.each([
  ["token", token, [...PLACES, ...TOKEN_PLACES]],
  ["password", password, PLACES],
])("a %s is reported as a change and never shown, wherever it stands", (_, secrets, places) => {
  const property = fc.property(secrets, fc.constantFrom(...places), (secret, place) => {
    const sides = [SERVER, { ...SERVER, ...place(secret) }];
    for (const [before, after] of [sides, sides.toReversed()]) {
      const messages = serverChanges({ key: "server db" }, before, after).map(({ message }) => message);
      expect(messages).not.toEqual([]);
      expect(messages.join().toLowerCase()).not.toContain(secret.toLowerCase());
    }
  });
  fc.assert(property);
});
