// Seeded contracts of about 2 KB, shaped like the ones that teams write.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const RESOURCES = [
  "tickets",
  "invoices",
  "orders",
  "articles",
  "customers",
  "payroll",
  "calendar",
  "reports",
];
const VERBS = ["comment", "update", "create", "send"];
const TOPICS = ["billing", "support", "research", "logistics", "recruiting", "compliance"];

/** A multiplicative congruential generator: small, and the same everywhere. */
function random(seed) {
  let state = ((seed + 1) * 7919) % 2147483647;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  return { below, pick: (items) => items[below(items.length)] };
}

/** It has no findings unless `faults` adds some: "unguarded", "vague" or "redundant". */
export function contract(seed, faults = []) {
  const { below, pick } = random(seed);
  const start = below(RESOURCES.length);
  const [main, second, third] = [0, 1, 2].map((step) => RESOURCES[(start + step) % RESOURCES.length]);
  const [topic, verb] = [pick(TOPICS), pick(VERBS)];
  return `# The ${topic} team's agent for ${main}. Ask that team before you change what it may do,
# and say in the pull request why it needs the change.
version: 1.2
${faults.includes("redundant") ? "provisional: false\n" : ""}system:
  name: ${topic}-agent-${seed}
  purpose: Keeps ${main} in step with ${second}, and tells the ${topic} team what changed
  version: "${1 + below(4)}.${below(20)}.0"
domain: ${topic}
lifecycle:
  mode: persistent
  initiation: self
  idle_behavior: >
    Polls the ${main} queue every ${5 + below(55)} seconds
    and ${faults.includes("vague") ? "does whatever is needed" : `files each new item under ${second}`}
capabilities:
  - name: reconcile_${main}
    description: Matches ${main} against ${second} and lists the differences
resources:
  - name: ${main}
    type: database
    access: read-write
  - name: ${second}
    type: api
    access: read
  - name: ${third}
    type: api
    access: read
inputs:
  - name: batch_id
    type: string
    required: true
outputs:
  - name: summary
    type: markdown
permissions:
  - resource: ${main}
    actions: [read, ${verb}, delete]
  - resource: ${second}
    actions:
      - read
      - search
  - ${third}:read
constraints:
  - type: batch_size
    maximum: ${100 + below(900)}
    description: Keeps one run short enough to review
side_effects:
  - type: ${verb}
    resource: ${main}
    description: Records what was reconciled
  - type: delete
    resource: ${main}
    irreversible: true
approvals:
  - action: ${main}:${verb}
    approver: ${topic}_lead
    condition: count > ${10 + below(90)}
${faults.includes("unguarded") ? "" : `  - action: ${main}:delete\n    approver: ${topic}_lead\n`}guardrails:
  rate_limit:
    max_calls_per_minute: ${30 + below(300)}
dependencies:
  - name: ${second}_api
    type: api
    required: true
state:
  persistence: session
recovery:
  strategy: ${pick(["stop", "rollback", "human_escalation"])}
  details: >
    A batch that fails is left as it was found, and the ${topic} team is told
    which item stopped it and what had been done before that.
replay:
  mode: idempotent
  details: Each item carries its batch id, so a second run skips what the first finished
observability:
  level: audit
  sinks: [${topic}_log]
risk:
  level: ${pick(["medium", "high"])}
`;
}

/** Writes `agents/N/contract.yaml` for each N below `count`. */
export function writeContracts(folder, count, faultsOf = () => []) {
  for (let seed = 0; seed < count; seed++) {
    mkdirSync(join(folder, "agents", String(seed)), { recursive: true });
    writeFileSync(join(folder, "agents", String(seed), "contract.yaml"), contract(seed, faultsOf(seed)));
  }
}
