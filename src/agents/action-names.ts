// The names that a draft, or a finding's advice, proposes for a tool.
import { normalise, splitCamelCase } from "../contract/names.js";
import { read } from "../contract/read.js";

const MAX_ACTION_LENGTH = 64;

/** `sendEmail` and `Send email` both give `send_email`: one segment, so that an approval covers no other. */
export function slugOf(text: string): string {
  const words = normalise(splitCamelCase(text)).match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  return Array.from(words.join("_")).slice(0, MAX_ACTION_LENGTH).join("");
}

/** As a resource or an action, these would read as wildcards. */
const isReserved = (slug: string) => ["", "all", "any"].includes(slug);

/** The resource of an agent's actions: `support`, for `support-agent`. */
export function resourceFor(agent = ""): string {
  const slug = slugOf(agent).replace(/_agent$/, "");
  // A word such as "payment" here would make every action look irreversible.
  return isReserved(slug) || /^\d/.test(slug) || slug === "my" || isIrreversible(`${slug}:x`)
    ? "tools"
    : slug;
}

/** A name for a tool's action, that is none of those taken. */
export function actionFor(resource: string, tool: string, taken: ReadonlySet<string>): string {
  const slug = slugOf(tool);
  const name = `${resource}:${isReserved(slug) ? `call_${slug || "tool"}` : slug}`;
  let unique = name;
  for (let suffix = taken.size + 1; taken.has(unique); suffix++) unique = `${name}_${suffix}`;
  return unique;
}

export const isIrreversible = (action: string) =>
  read({ side_effects: [action] }).sideEffects.declared.some(({ irreversible }) => irreversible);
