const IRREVERSIBLE_WORDS =
  "delete|destroy|drop|truncate|purge|erase|wipe|force push|remote execution|publish|deploy|merge|close|transfer|payment|overwrite|revoke";
const CHANGING_WORDS = `write|create|update|transaction|send|post|comment|${IRREVERSIBLE_WORDS}`;

const IRREVERSIBLE = new RegExp(` (${IRREVERSIBLE_WORDS}) `);
const CHANGING = new RegExp(` (?:${CHANGING_WORDS}) `);
/** In `read_post` the changing word is only what is read. */
const READING = /^ (?:read|get|list|view|fetch|search) (?:post|comment|transaction|payment|transfer) $/;

// A Unicode property takes milliseconds to compile, which ASCII text need not pay.
const isAscii = (text: string) => /^[ -~\t\r\n]*$/.test(text);

/** The one spelling in which names are compared: `GitHub. Merge` is `github:merge`. */
export function normalise(name: string): string {
  if (/^[a-z\d_:-]*$/.test(name)) return name;
  const lower = name.normalize("NFC").toLowerCase().normalize("NFC");
  return lower
    .split(/[.:]/)
    .map((segment) => segment.trim())
    .join(":");
}

/** Lower-case words, each between spaces, split at anything but letters and digits. */
function spaced(text: string): string {
  return ` ${text.toLowerCase().replace(isAscii(text) ? /[^a-z\d]+/g : /[^\p{L}\p{N}\p{M}]+/gu, " ")} `;
}

export function wordsOf(text: string): string[] {
  return spaced(text).split(" ").filter(Boolean);
}

/** The first word in `text` that names something that cannot be undone. */
export function irreversibleWord(text: string): string | undefined {
  return IRREVERSIBLE.exec(spaced(text))?.[1];
}

export function changesThings(action: string): boolean {
  const words = spaced(action);
  return CHANGING.test(words) && !READING.test(words);
}

export function isSentence(normalised: string): boolean {
  return /\s/.test(normalised);
}

const ACCESS_LEVELS = [
  ["none"],
  ["read", "readonly", "ro"],
  ["write", "writeonly"],
  ["readwrite", "writeread", "readandwrite", "rw"],
  ["admin", "full", "all"],
];
export const READ_ONLY = 1;

/** How far a resource's `access` goes, if it is a word that we know. */
export function accessLevel(access: string): number | undefined {
  const level = ACCESS_LEVELS.findIndex((spellings) => spellings.includes(wordsOf(access).join("")));
  return level < 0 ? undefined : level;
}
