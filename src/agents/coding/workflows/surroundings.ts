/** What a workflow gives its agent, whichever agent that is: events, conditions, a token, secrets and outsiders' text. */
import { isMap } from "../../../base/data.js";
import type { AgentBuilder } from "../builder.js";
import { compared, type Read, target } from "../keys.js";
import { ANY, literal, pathGlob, starred } from "../patterns.js";
import type { Decision, Inherited } from "../permissions.js";
import { everything } from "../policy.js";
import type { Setting } from "../setting.js";
import { EXPRESSION } from "./expressions.js";

/** A workflow starts on no event that it does not name. */
export const NO_EVENTS: Inherited = {
  rules: [{ ...everything("start"), decision: "deny", order: 9 }],
  levels: new Map(),
};

const DEFAULT_TYPES = ["opened", "synchronize", "reopened"];
const MAX_COMBINATIONS = 500;

/** The pattern of an event: its name, its type, its branch or tag, and a changed path. */
export const eventPattern = (event: string, type = ANY, ref = ANY, path = ANY) =>
  [literal(event), type, ref, path].join("\n");

/** To move from `pull_request_target` to `pull_request` is the usual way to close it. */
const withSaferEvent = (pattern: string) => [
  ...new Set([pattern, pattern.replace(/^pull_request_target/, "pull_request")]),
];

/** Neighbouring patterns of a filter that decide alike. */
interface Choice {
  readonly isWanted: boolean;
  readonly patterns: string[];
}

/** GitHub's `?`, `+` and `[` have no pattern here, and are kept as plain text. */
const UNREAD = /[?+[{]/g;

/** In a filter the last match decides, so that comes first here. */
function choicesOf(wanted: readonly string[], ignored: readonly string[], kind: string): Choice[] {
  const isNegated = (glob: string) => glob.startsWith("!");
  const globs = [
    ...(wanted.every(isNegated) ? ["**"] : []),
    ...wanted,
    ...ignored.map((glob) => (isNegated(glob) ? glob.slice(1) : `!${glob}`)),
  ];
  const choices: Choice[] = [];
  for (const glob of globs.toReversed()) {
    const isWanted = !isNegated(glob);
    if (choices.at(-1)?.isWanted !== isWanted) choices.push({ isWanted, patterns: [] });
    const plain = glob.replace(/^!/, "").replace(UNREAD, encodeURIComponent);
    choices.at(-1)?.patterns.push(...pathGlob(`${kind}/${plain}`));
  }
  return choices;
}

export function readEvent(event: string, setting: Setting, into: AgentBuilder): void {
  const listed = (...names: string[]) =>
    names.flatMap((name) => setting.get(name).items.map(({ text }) => text));
  const isDefault = /^pull_request(?:_target)?$/.test(event) && !setting.get("types").isSet;
  const types = isDefault ? DEFAULT_TYPES : listed("types").map(starred);
  // All have one order, so they are tried as they are added.
  const add = (decision: Decision, text: string, patterns: string[]) =>
    into.rule(decision, target("start", text, patterns), setting, 0);
  function decide(isWanted: boolean, refs: readonly string[], paths: readonly string[]): void {
    const patternsOf = (type: string) =>
      refs.flatMap((ref) => paths.map((path) => eventPattern(event, type, ref, path)));
    if (isWanted)
      for (const type of types.length > 0 ? types : [ANY])
        add("allow", type === ANY ? event : `${event} (${type})`, patternsOf(type).flatMap(withSaferEvent));
    else for (const pattern of patternsOf(ANY)) add("deny", `${event} (more branches or paths)`, [pattern]);
  }

  // `workflow_run` and gh-aw's labels choose by name where others choose by path.
  const paths = choicesOf(listed("paths", "workflows", "names"), listed("paths-ignore"), "");
  // A filter for only branches, or only tags, leaves the other kind out.
  const filtered = ["branches", "tags"]
    .filter((kind) => listed(kind, `${kind}-ignore`).length > 0)
    .flatMap((kind) => choicesOf(listed(kind), listed(`${kind}-ignore`), kind));
  const refs = filtered.length > 0 ? filtered : [{ isWanted: true, patterns: [ANY] }];
  const sizeOf = (choices: readonly Choice[]) => choices.flatMap(({ patterns }) => patterns).length;
  const isTooLarge = sizeOf(refs) * sizeOf(paths) > MAX_COMBINATIONS;
  if (isTooLarge) decide(true, [ANY], [ANY]);
  for (const ref of isTooLarge ? [] : refs) {
    if (!ref.isWanted) decide(false, ref.patterns, [ANY]);
    else for (const path of paths) decide(path.isWanted, ref.patterns, path.patterns);
  }
  // Plain text does not show which other patterns a negation meets.
  for (const [key, filter] of setting.entries) {
    const globs = listed(key);
    const isUnread = globs.some((glob) => glob.startsWith("!")) && globs.some((glob) => glob.match(UNREAD));
    if (isTooLarge || isUnread) compared(filter, into);
  }
}

export const eventsIn = (on: Setting): [string, Setting][] =>
  isMap(on.value) ? on.entries : on.items.map((item) => [item.text, item]);

/** Each side of a top-level `&&` is a term, so that one more can be told from one that changed. */
export const readCondition: Read = (setting, into) => {
  const code = setting.text.replace(/\$\{\{|\}\}/g, " ");
  for (const term of termsOf(code.match(/'[^']*'|&&|\|\||[()]|[^\s'()&|]+/g) ?? []))
    if (!/^(?:true|(?:success|always)\(\)|!cancelled\(\))$/.test(term)) into.conditions.set(term, setting.at);
};

function termsOf(tokens: readonly string[], nesting = 0): string[] {
  const parts: string[][] = [[]];
  let [depth, groups] = [0, 0];
  for (const token of tokens) {
    if (depth === 0 && token === "||") return [tokens.join("")];
    if (depth === 0 && token === "&&") parts.push([]);
    else parts.at(-1)?.push(token);
    depth += Number(token === "(") - Number(token === ")");
    if (depth === 0) groups++;
  }
  if (nesting < 20 && parts.length > 1) return parts.flatMap((part) => termsOf(part, nesting + 1));
  if (nesting < 20 && groups === 1 && tokens[0] === "(") return termsOf(tokens.slice(1, -1), nesting + 1);
  return tokens.length > 0 ? [tokens.join("")] : [];
}

/** The job's `permissions`. With none, the repository's settings decide, and they grant at least reading. */
export const readToken: Read = (setting, into) => {
  const grant = (text: string, patterns: string[], at = setting) =>
    into.rule("allow", { action: "token", text, patterns }, at);
  if (!setting.isSet) grant("the default permissions", [`${ANY}: read`, "default"]);
  else if (setting.text === "read-all") grant("read-all", [`${ANY}: read`]);
  else if (!isMap(setting.value)) into.rule("allow", everything("token"), setting);
  for (const [scope, access] of setting.entries) {
    const levels = access.text === "none" ? [] : access.text === "read" ? ["read"] : ["read", "write"];
    if (levels.length > 0)
      grant(
        `${scope}: ${access.text}`,
        levels.map((one) => `${literal(scope)}: ${one}`),
        access,
      );
  }
};

/** The agent cannot work without the key of its own model. */
export const MODEL_CREDENTIAL =
  /^(?:(?:anthropic|claude|openai|codex|gemini|google)[_-]api[_-]key|anthropic_auth_token|claude_code_oauth_token|gcp_(?:location|project_id|service_account|workload_identity_provider)|anthropic_\w+_id)$/i;

const codeIn = ({ value }: Setting) =>
  Array.from(JSON.stringify(value ?? "").matchAll(EXPRESSION), ([, code]) => code).join(" ");

export const readSecrets: Read = (setting, into) => {
  // A comparison gives only true or false.
  const code = codeIn(setting).replace(/\bsecrets\.[\w-]+\s*[!=]=/g, "");
  if (/toJSON\(\s*secrets\s*\)|\bsecrets\[(?!\s*')/i.test(code))
    into.rule("allow", everything("secret"), setting);
  for (const [, name = ""] of code.matchAll(/\bsecrets(?:\.|\[\s*')([\w-]+)/gi))
    if (!/^GITHUB_TOKEN$/i.test(name))
      into.rule("allow", { action: "secret", patterns: [name.toUpperCase()], text: name }, setting);
};

/** The parts of an event that whoever opens an issue or a pull request writes. */
const OUTSIDERS_TEXT =
  /\bgithub\.event\.(?:(?:issue|pull_request|discussion|comment|review|review_comment)\.(?:title|body)|pull_request\.head\.(?:ref|label)|(?:workflow_run\.)?(?:head_commit\.message|head_branch)|workflow_run\.display_title)\b|\bgithub\.head_ref\b|toJSON\(\s*github(?:\.event(?:\.(?:issue|pull_request|comment|discussion))?)?\s*\)|\b(?:needs|steps)\.[\w-]+\.outputs\.(?:(?:issue|pr|comment)[_-])?(?:text|title|body)\b/gi;

/** Text in the prompt is more than text that the agent can look up. */
export const IN_PROMPT = "in the prompt: ";

const outsidersText =
  (isInPrompt: boolean): Read =>
  (setting, into) => {
    for (const [text] of codeIn(setting).matchAll(OUTSIDERS_TEXT)) {
      const patterns = ["", ...(isInPrompt ? [IN_PROMPT] : [])].map((where) => where + text.toLowerCase());
      into.rule("allow", { action: "hear", patterns, text }, setting);
    }
  };

export const [readPrompt, readVariable] = [outsidersText(true), outsidersText(false)];
