/** Turns n8n nodes into the options of a tool, an agent or an open place. */
import { type Data, isMap, valueAt } from "../../../base/data.js";
import { groupByKeys } from "../../../base/group.js";
import type { Options } from "../../model.js";
import { oneOf } from "../../terms.js";
import { optionsOf } from "../nodes.js";
import { isApproval, isGuardrail, isReviewer, isTrigger, type WorkflowNode } from "./graph.js";
import { essenceOf, isHarmless } from "./harmless.js";

export const NODE_TYPE = "node type";

/** Parameters that only group others. Each member is an option of its own: `options.baseURL`. */
const COLLECTION = /^(?:options|otherOptions|additionalFields|updateFields)$/;

/** What decides who can set off a trigger. */
const ACCESS =
  /^node type$|^credentials\.|(?:^|\.)(?:authentication|public|availableInChat|requireExecuteAccess|ipWhitelist|allowedOrigins|chatIds|userIds|channelId|watchWorkspace|filters)$/;
/** Triggers that nobody outside can set off. */
const CLOSED_TRIGGER = /^(?:(?:manual|schedule|error|evaluation)Trigger|cron|interval|start)$/;

const isEmpty = (value: unknown) => isMap(value) && Object.keys(value).length === 0;

function parametersOf(node: WorkflowNode): Data {
  const members = (map: Data) => Object.entries(map).filter(([name]) => !isHarmless(node, name));
  const entries = members(node.parameters).flatMap(([name, value]): [string, unknown][] => {
    if (isEmpty(value)) return [];
    if (!COLLECTION.test(name) || !isMap(value)) return [[name, value]];
    return members(value).map(([member, inner]) => [`${name}.${member}`, inner]);
  });
  return Object.fromEntries(entries.map(([name, value]) => [name, essenceOf(node, value)]));
}

/** All that a node says of itself and that is not harmless. */
export function settingsOf(node: WorkflowNode): Data {
  const credentials = Object.entries(node.credentials).map(
    ([type, one]) => [`credentials.${type}`, valueAt(one, ["id"]) ?? valueAt(one, ["name"]) ?? one] as const,
  );
  // A "send and wait" node that goes on after an error holds nothing, which the tools after it show.
  const goesOn = node.ignoresErrors && (isReviewer(node) || !isApproval(node));
  return {
    ...parametersOf(node),
    ...Object.fromEntries(credentials),
    ...(goesOn && { onError: "continue" }),
    ...(node.disabled && { disabled: true }),
    [NODE_TYPE]: `${node.package}.${node.type}`,
  };
}

export const without = (settings: Data, names: readonly string[]): Data =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => !names.includes(name)));

/** What a node adds to the options of another that it serves or stands before. */
function contributionOf(node: WorkflowNode): { role: string; settings: Data } {
  if (isGuardrail(node)) return { role: "guardrails", settings: settingsOf(node) };
  if (isApproval(node)) return { role: "approval", settings: settingsOf(node) };
  if (node.type.startsWith("vectorStore")) return { role: "store", settings: settingsOf(node) };
  // Another provider's node and credentials are the choice of a model.
  if (!isTrigger(node)) return { role: "model", settings: parametersOf(node) };
  const all = CLOSED_TRIGGER.test(node.type) ? [] : Object.entries(settingsOf(node));
  return { role: "trigger", settings: Object.fromEntries(all.filter(([name]) => ACCESS.test(name))) };
}

/** The options that other nodes add, as `trigger.public`. They are named by role, so that a rename is no change. */
export function optionsFrom(nodes: readonly WorkflowNode[]): Options {
  const contributions = nodes
    .map(contributionOf)
    .map(({ role, settings }) => ({ role, options: optionsOf(settings) }))
    .filter(({ options }) => options.size > 0);
  return new Map(
    [...groupByKeys(contributions, ({ role }) => [role])].flatMap(([role, peers]) =>
      [...new Set(peers.flatMap(({ options }) => [...options.keys()]))].map((name) => {
        // That one of two triggers has no authentication is part of the value.
        const value = oneOf(peers.map(({ options }) => options.get(name)?.value ?? "unset"));
        return [`${role}.${name}`, { value }] as const;
      }),
    ),
  );
}
