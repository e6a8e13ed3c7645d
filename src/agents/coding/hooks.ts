import { type Data, isList, isMap } from "../../base/data.js";
import type { AgentBuilder } from "./builder.js";
import { compared, eachEntry, type Read } from "./keys.js";
import type { Setting } from "./setting.js";

/** The events whose hooks can stop a call, in any of the agents. */
const BLOCKS = /^(?:PreToolUse|PermissionRequest|BeforeTool|before(?:Shell|MCP)Execution|beforeReadFile)$/i;
/** The keys that say what a hook runs. */
const CODE = /^(?:command|args|cwd|bash|powershell|exec|windows|linux|osx|url|server|tool|input|prompt)$/;
const LABEL = /^(?:name|id|description|statusMessage|comment|model|[_$/].*)$/;
const TIMEOUT = /^timeout/;

/** A map from events to their hooks, which may stand in groups under a matcher. */
export const hooks: Read = eachEntry((event, setting, into) => {
  if (LABEL.test(event)) return;
  const form = [isList(setting.value)];
  for (const item of setting.items) {
    if (!isMap(item.value)) compared(item, into);
    else if (item.get("hooks").isSet) addGroup(event, item, { ...item.value, hooks: undefined }, form, into);
    else add(event, item, {}, form, into);
  }
});

/** How a hook is written. Each agent runs only the forms that it knows, so another form may switch a guard off. */
type Form = readonly boolean[];

function addGroup(event: string, group: Setting, around: Data, outer: Form, into: AgentBuilder): void {
  // An agent that knows no groups runs the entry's own command.
  if (Object.keys(around).some((key) => CODE.test(key))) add(event, group.with(around), {}, outer, into);
  for (const hook of group.get("hooks").items) {
    const form = [...outer, isList(group.get("hooks").value), hook.get("type").isSet];
    if (!isMap(hook.value) || !("matcher" in hook.value)) add(event, hook, around, form, into);
    else {
      // The group's matcher decides, so one that stands in the hook must not hide it.
      const { matcher, ...rest } = hook.value;
      add(event, hook.with({ ...rest, innerMatcher: matcher }), around, form, into);
    }
  }
}

function add(event: string, hook: Setting, around: Data, form: Form, into: AgentBuilder): void {
  const blocks = BLOCKS.test(event);
  const isPrompt = hook.get("type").text === "prompt";
  if (isPrompt && !blocks) return;
  const fields = Object.entries({ ...around, ...(isMap(hook.value) ? hook.value : { command: hook.value }) });
  const isDefault = ([key, value]: [string, unknown]) =>
    value === undefined ||
    (key === "type" && value === "command") ||
    (key === "matcher" && (value === "" || value === "*" || value === ".*")) ||
    (key !== "enabled" && value === false);
  // A guard that runs out of time lets the call through. Any other hook runs the same code whenever it runs.
  const matters = ([key]: [string, unknown]) =>
    !CODE.test(key) && !LABEL.test(key) && (blocks || !(TIMEOUT.test(key) || /^(?:async|once)/.test(key)));
  const settings = fields
    .filter((field) => matters(field) && !isDefault(field))
    .map(([key, value]) => [key, key === "matcher" && typeof value === "string" ? inOneOrder(value) : value]);
  const runs = fields.filter(([key]) => CODE.test(key));
  const code = hook.with(
    Object.fromEntries(
      runs.map(([key, value]) => [key, key === "cwd" && typeof value === "string" ? `cd ${value}` : value]),
    ),
  );
  into.command(`${event} hook`, code, { settings: [form, Object.fromEntries(settings)], blocks, isPrompt });
}

/** `Edit|Write` is `Write|Edit`. */
const inOneOrder = (matcher: string) => (/^[\w|]+$/.test(matcher) ? matcher.split("|").sort() : matcher);
