// Tells a key that reads as a restriction from one that only describes.
import { isList, type Path } from "../base/data.js";
import { UNKNOWN } from "../base/source/node.js";
import { splitCamelCase, wordsOf } from "./names.js";
import { wordSet } from "./verbs.js";

/** Words that say who may do what. */
const ACCESS_WORDS =
  wordSet(`allow allowed allowlist whitelist permit permitted deny denied denylist blacklist
  blocklist block blocked forbid forbidden disallow disallowed prohibit prohibited banned restrict restricted
  restriction restrictions approval approvals approver approvers quorum confirm confirmation hitl readonly
  sandbox sandboxed egress guardrail guardrails`);

/** Words that say how much, or which part. */
const LIMIT_WORDS = wordSet(`max maximum min minimum limit limits ratelimit cap quota quotas budget budgets
  threshold throttle cooldown timeout expires expiry only except exclude excluded condition conditions paths
  hosts`);

/** These restrict when they hold a structure. As text they name a document. */
const POLICY_KEYS = wordSet("policy policies rules controls");

/** Last words of keys that label or explain. */
const DESCRIPTIVE_WORDS = wordSet(`description descriptions details summary purpose reason rationale why
  justification note notes comment comments message doc docs documentation example examples link links url
  reference references ref id name title label labels tag tags category owner team contact author version risk
  severity metadata ticket scope`);

/** The lists whose entries the enforcer acts on. A reader takes any setting on such an entry to bind it. */
const ENFORCED_LISTS = new Set<unknown>([
  "permissions",
  "side_effects",
  "approvals",
  "approval_points",
  "constraints",
]);

/** The sections about the agent's own code, where `max_retries` or `max_length` is a plain fact. */
const DESCRIPTIVE_SECTIONS = new Set<unknown>(
  wordSet("inputs outputs dependencies state recovery replay observability implementation"),
);

/** Other formats take settings from another file by these keys. A contract is always whole. */
const INHERITING_KEYS = wordSet("extends inherits include $ref");

export const seemsToInherit = (key: string, parent: Path) => parent.length === 0 && INHERITING_KEYS.has(key);

/** Whether an unknown key, in the map at `parent`, reads as a restriction on the agent. */
export function looksLikeControl(key: string, value: unknown, parent: Path): boolean {
  if (seemsToInherit(key, parent)) return true;
  const words = wordsOf(splitCamelCase(key));
  const restricts = (word = "") =>
    ACCESS_WORDS.has(word) || (LIMIT_WORDS.has(word) && !DESCRIPTIVE_SECTIONS.has(parent[0]));
  const onEnforcedEntry = parent.length === 2 && ENFORCED_LISTS.has(parent[0]);

  // `condition: only during office hours` is prose, but still reads as binding.
  if (isProse(value)) return onEnforcedEntry && words.length === 1 && restricts(words[0]);
  // `approval_docs` and `min_version` describe; `allowed_labels` restricts.
  if (DESCRIPTIVE_WORDS.has(words.at(-1) ?? ""))
    return /^(?:allow|den|block|forbid)/.test(key) && words.length > 1;
  return onEnforcedEntry || words.some(restricts) || (POLICY_KEYS.has(key) && typeof value === "object");
}

/** `5 per day` and `amount > 5` do not begin with three words. */
const THREE_WORDS = /^\s*[^\s\d<>=/]+\s+[^\s<>=!&|]+\s+[^\s<>=!&|"]/;

/** A sentence or a list of them. A value that is known only at run time may be one. */
function isProse(value: unknown): boolean {
  const isSentence = (text: unknown) =>
    typeof text === "string" ? THREE_WORDS.test(text) : text === UNKNOWN;
  return isList(value) ? value.length > 0 && value.every(isSentence) : isSentence(value);
}
