import { printableJson } from "../base/text/escape.js";
import type { Version } from "./model.js";

/** A JSON string is a YAML one too, so whatever the text holds it stays one value. */
export const scalar = (text: string) => printableJson(JSON.stringify(text));

/** A short, commented contract that has no findings. */
export function starter(version: Version, name: string, domain?: string): string {
  const domainLine = domain === undefined ? "" : `domain: ${scalar(domain)}\n`;
  const heading = "# What this agent may do. Whatever is not declared here is denied.\n";
  if (version === "1") return `${heading}version: 1\nworkflow: ${scalar(name)}\n${domainLine}${BODY_1}`;
  const body = version === "1.2" ? BODY + GUARDRAILS : BODY;
  return `${heading}version: ${version}\nsystem:\n  name: ${scalar(name)}\n${domainLine}${body}`;
}

const BODY = `
# When it runs (request-response, scheduled or persistent), and who starts it.
lifecycle:
  mode: request-response
  initiation: human-only

# What it may ask to do, as resource:action.
permissions:
  - tickets:read
  - tickets:comment

# What it may change in the world.
side_effects:
  - type: comment
    resource: tickets

# What waits for a person. Add a condition, such as "amount > 1000", to hold only some calls.
approvals:
  - action: tickets:comment

observability:
  level: audit
risk:
  level: low
`;

const GUARDRAILS = `
# Limits that the enforcer counts.
guardrails:
  rate_limit:
    max_calls_per_minute: 60
`;

const BODY_1 = `inputs: [A ticket number]
outputs: [One comment on that ticket]

# What it may ask to do, as resource: action.
permissions:
  - tickets: read+comment

# What it may change in the world.
side_effects:
  - tickets:comment

# What waits for a person.
approval_points:
  - tickets:comment

recovery_strategy: stop
replay_semantics: non_idempotent
dependencies: []
state: none
observability: [An audit log of every call]
`;
