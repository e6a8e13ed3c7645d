import { splitCamelCase } from "../../contract/names.js";
import type { Classification, Effect } from "../model.js";

const setOf = (words: string) => new Set(words.split(/\s+/));

const READS = setOf(`get list read search find fetch retrieve lookup look view show describe inspect peek
  check count scan browse crawl scrape grep glob ls calculate calculator compute estimate compare analyze analyse
  summarize summarise translate explain recall think`);

const WRITES =
  setOf(`create add insert append prepend put set save store write update upsert edit modify patch
  replace rename move copy clone duplicate upload send publish reply notify invite submit assign unassign
  approve reject accept decline enable disable activate deactivate toggle start stop restart pause resume
  install register unregister subscribe unsubscribe mark apply make pay buy sell withdraw reserve reschedule
  initiate trigger dispatch sync provision configure attach detach grant lock unlock mute unmute pin unpin
  restore reopen resolve escalate remember increment decrement rebuild reorder dismiss manage fill star unstar upgrade scale memorize mkdir click press
  post comment commit push merge fork deploy release schedule book order purchase checkout charge refund
  transfer deposit trade forward share tweet draft archive close import export record log change place`);

const DESTROYS = setOf(`delete del remove rm rmdir unlink destroy drop truncate purge erase wipe clear flush
  reset prune cleanup discard forget cancel revoke kill terminate overwrite uninstall shutdown ban kick expire trash
  exec execute eval shell bash zsh powershell terminal ssh repl interpreter sql`);

/** In `get_post` and `list_terminal_sessions`, these only say what is read. */
const ALSO_NOUNS = setOf(`post comment commit push merge fork deploy release schedule book order purchase
  checkout charge refund transfer deposit trade forward share tweet draft archive close import export record
  log change place store patch reply invite trigger sync grant lock pin start stop resume duplicate trash
  click press ban shell bash zsh powershell terminal ssh repl interpreter sql`);

/** Verbs that destroy only with certain objects: `run_code`, `write_file`. */
const DESTRUCTIVE_PHRASE =
  /\b(?:run (?:\w+ )?(?:code|commands?|cmd|scripts?|python|javascript|js)|run (?:sql )?query|(?:write|edit|move|patch|replace) (?:to |in )?files?)\b/;

/** Words that stand before a verb in a description: "Use this tool when you need to…". */
const FILLERS = setOf(`a an the this tool function use used useful call it to for when whenever you your need
  want can be is that will allows lets helps always also optionally`);

/** `HTTPGetUser`, `get-user` and `get_user` all give their words in lower case. */
function wordsIn(name: string): string[] {
  return splitCamelCase(name)
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
}

const isVerb = (word: string) => READS.has(word) || WRITES.has(word) || DESTROYS.has(word);

const byWord = (effect: Effect, word: string): Classification => ({ effect, evidence: `"${word}"` });

/** What a name says of its tool, if anything. A reading verb counts only when no other verb changes things. */
export function effectOfName(name: string): Classification | undefined {
  const words = wordsIn(name);
  const first = words.findIndex(isVerb);
  const verb = words[first];
  const isObject = (word: string, index: number) =>
    index > first && ALSO_NOUNS.has(word) && !["and", "or", "then"].includes(words[index - 1] ?? "");
  const verbs = words.filter((word, index) => !isObject(word, index));

  const phrase = READS.has(verb ?? "") ? undefined : DESTRUCTIVE_PHRASE.exec(words.join(" "))?.[0];
  const destroys = phrase ?? verbs.find((word) => DESTROYS.has(word));
  const changes = destroys ?? verbs.find((word) => WRITES.has(word));
  // `order_list` may list orders, or order a list.
  if (changes !== undefined && ALSO_NOUNS.has(changes) && READS.has(words.at(-1) ?? "")) return undefined;
  if (changes !== undefined) return byWord(destroys === undefined ? "write" : "destructive", changes);
  if (verb === undefined || words.includes("run")) return undefined;
  const checksInOrOut = verb === "check" && ["in", "out", "off"].includes(words[first + 1] ?? "");
  return checksInOrOut ? undefined : byWord("read", verb);
}

/** The known verb of which a word is a form: `creates`, `searches`, `creating`, `setting`, `modifies`. */
function plainFormOf(word: string): string | undefined {
  return [
    word,
    word.replace(/s$/, ""),
    word.replace(/(?:es|ing)$/, ""),
    word.replace(/ing$/, "e"),
    word.replace(/(.)\1ing$/, "$1"),
    word.replace(/ies$/, "y"),
  ].find(isVerb);
}

/** What a description says, from the verb that it starts with and those joined to it by "and" or "or". */
export function effectOfDescription(description: string): Classification | undefined {
  const [sentence = ""] = description.trim().split(/[.!?]\s|\n/, 1);
  const words = (sentence.toLowerCase().match(/[a-z]+|,/g) ?? []).filter((word) => !FILLERS.has(word));
  const [opening = "", ...rest] = words;
  const runs = /^run(?:s|ning)?$/.test(opening) && DESTRUCTIVE_PHRASE.exec(`run ${rest.join(" ")}`);
  if (runs) return byWord("destructive", runs[0]);

  const verb = plainFormOf(opening);
  if (verb === undefined) return undefined;
  // A further verb has the form of the first: in "get posts and updates", "updates" is a noun.
  const further = rest
    .filter((_, index) => /^(?:and|or|then|,)$/.test(words[index] ?? ""))
    .flatMap((word) => (verb === opening ? word : plainFormOf(word)) ?? [])
    .filter((word) => !ALSO_NOUNS.has(word));
  const verbs = [verb, ...further];
  const destroys = verbs.find((word) => DESTROYS.has(word));
  const writes = verbs.find((word) => WRITES.has(word));
  return destroys ? byWord("destructive", destroys) : writes ? byWord("write", writes) : byWord("read", verb);
}
