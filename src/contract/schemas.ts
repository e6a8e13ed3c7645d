// The source of schemas/*.json and of the precompiled validators; see scripts/generate.js.
import {
  choice,
  closed,
  DRAFT,
  flag,
  list,
  map,
  number,
  orText,
  type Schema,
  text,
} from "../base/schema/vocabulary.js";
import { INITIATIONS, MODES, OBSERVABILITY_LEVELS, RISK_LEVELS, VERSIONS } from "./model.js";
import { WITH_TABLE } from "./table/schema.js";

export { WITH_TABLE };

const description = text("What it is, for people. It grants nothing.");
const details = text("More, for people.");
const name = text("Its name.");
const type = text("What kind of thing it is.");
const positiveInteger = (about: string) => ({
  type: "integer",
  description: about,
  minimum: 1,
  // ajv takes YAML's `.inf` for an integer.
  maximum: Number.MAX_VALUE,
});

const identity = map(
  "Who the contract is about.",
  { name: { ...name, minLength: 1 }, purpose: text("What it is for."), version: text("Its own version.") },
  "name",
);

const namedList = (about: string, properties: Record<string, Schema>) =>
  list(about, orText(map("A name, or a map that has one.", { name, ...properties }, "name")));

const lifecycle: Schema = {
  ...closed(
    map(
      "When the agent runs, and who starts it.",
      {
        mode: choice("Whether it runs on request, on a schedule, or all the time.", MODES),
        idle_behavior: { ...text("Exactly what a persistent agent does between requests."), maxLength: 500 },
        initiation: choice("Who or what may start it.", INITIATIONS),
        resumability: choice("What it remembers on restart.", [
          "stateless",
          "context-snapshot",
          "replay-from-log",
        ]),
      },
      "mode",
    ),
  ),
  if: { properties: { mode: { const: "persistent" } }, required: ["mode"] },
  then: {
    required: ["idle_behavior"],
    errorMessage: "a persistent agent must say what it does between requests",
    properties: {
      idle_behavior: { pattern: "\\S", errorMessage: "may not be blank for a persistent agent" },
    },
  },
};

const permission: Schema = {
  ...orText(
    map('"resource:action", a resource with its actions, or one key such as `github: issues:read`.', {
      resource: { description: "What is acted on." },
      actions: { description: "What may be done to it: a list, or one action." },
      scope: { description: "For people. It neither grants nor limits." },
      description: { description: "For people. It grants nothing." },
    }),
  ),
  pattern: "^[\\w-]+:[\\w:-]+$",
  errorMessage: 'must be "resource:action", in letters, digits, "_" and "-", with no wildcard',
};

const approvalFields = {
  action: text("Whole segments of the names that it guards: `merge`, `github` or `github:merge`."),
  required: flag("`false` switches the approval off."),
  approver: text("Who may approve."),
  condition: text("A CEL expression over the call's arguments. Only a clean `false` waives the approval."),
};

/** The keys of an entry under `approval_points`, which no version's schema looks into. */
export const APPROVAL_POINT = map("An approval.", { ...approvalFields, before: approvalFields.action });

const ARTIFACT_TYPES = "model dataset document package executable configuration tool dependency".split(" ");

/** What versions 1.1 and 1.2 share. */
export const COMMON: Schema = {
  ...map("What an agent may do.", {
    contract_version: text("Picks the schema in place of `version`, with which it must agree."),
    provisional: flag("Marks a draft, which only an enforcer in draft mode loads."),
    system: identity,
    agent: identity,
    workflow: text("The workflow's name, in place of `system` or `agent`."),
    domain: text("The field that it works in."),
    lifecycle,
    capabilities: namedList("What it is able to do. Capabilities grant nothing.", { description }),
    resources: namedList("What it works on.", {
      type,
      access: text("How far it may go: `read`, `write`, `read-write`."),
      scope: text("Which part."),
    }),
    inputs: namedList("What it takes.", { type, required: flag("Whether it must be given."), description }),
    outputs: namedList("What it produces.", { type, description }),
    permissions: list("What it may ask to do. All else is denied.", permission),
    constraints: list(
      "Limits on the measures that a call passes.",
      map(
        "One limit.",
        {
          type: text("The measure that it limits."),
          maximum: number("The most allowed."),
          minimum: number("The least allowed."),
          allowed: list("The only values allowed."),
          currency: text("The currency of the limit."),
          unit: text("The unit of the limit."),
          description,
        },
        "type",
      ),
    ),
    side_effects: list(
      "What it may change in the world. All else is denied.",
      orText(
        map(
          "A name, or a type and the resource that it changes.",
          {
            type,
            resource: text("What it changes."),
            irreversible: flag("It cannot be undone."),
            description,
          },
          "type",
        ),
      ),
    ),
    approvals: list("What waits for a person.", orText(map("One approval.", approvalFields, "action"))),
    dependencies: namedList("What it relies on.", { type, required: flag("`false` if it works without.") }),
    state: orText(
      map(
        "What it keeps between runs.",
        {
          persistence: choice("For how long.", ["none", "session", "persistent", "ephemeral"]),
          scope: text("For whom."),
          storage: text("Where."),
        },
        "persistence",
      ),
    ),
    recovery: orText(
      map(
        "What it does on failure.",
        { strategy: choice("How.", ["stop", "retry", "rollback", "human_escalation", "fallback"]), details },
        "strategy",
      ),
    ),
    replay: orText(
      map(
        "What running it again does.",
        {
          mode: choice("Whether that is safe.", [
            "idempotent",
            "non_idempotent",
            "conditional",
            "prohibited",
          ]),
          details,
        },
        "mode",
      ),
    ),
    observability: {
      ...map(
        "What it records.",
        { level: choice("How much.", OBSERVABILITY_LEVELS), sinks: list("Where records go.") },
        "level",
      ),
      type: ["string", "array", "object"],
      items: { type: "string" },
    },
    artifacts: list(
      "What it is built from.",
      map(
        "One artifact.",
        {
          name,
          type: choice("What kind it is.", ARTIFACT_TYPES),
          source: text("Where it comes from."),
          integrity_required: flag("Its integrity must be checked."),
          provenance_required: flag("Its origin must be proved."),
        },
        "name",
        "type",
      ),
    ),
    security: map("What it needs from its surroundings.", {
      transport_security: text("The protection of its connections."),
      sandbox_required: flag("It must run in a sandbox."),
      auth_required: flag("Its callers must be authenticated."),
    }),
    risk: map(
      "How much harm it could do.",
      { level: choice("How much.", RISK_LEVELS), category: text("Of what kind.") },
      "level",
    ),
    implementation: map("How it is built.", {
      framework: text("Its agent framework."),
      runtime: text("What it runs on."),
      language: text("What it is written in."),
      repository: text("Where its code is."),
    }),
  }),
  anyOf: [{ required: ["system"] }, { required: ["agent"] }, { required: ["workflow"] }],
};

const guardrails = closed(
  map("Limits that the enforcer counts.", {
    fail_closed: flag("`false` lets calls through when the counts cannot be kept."),
    rate_limit: closed(
      map(
        "A limit on all attempts.",
        { max_calls_per_minute: positiveInteger("The most attempts in any 60 seconds.") },
        "max_calls_per_minute",
      ),
    ),
    budgets: closed(
      map(
        "A limit on admitted side effects.",
        {
          side_effects_per_window: positiveInteger("The most side effects in any window."),
          window: {
            ...text("The window's length: 30s, 15m, 1h, 7d."),
            pattern: "^[0-9]+[smhd]$",
            errorMessage: 'must be a whole number and a unit (s, m, h or d), such as "15m"',
          },
        },
        "side_effects_per_window",
        "window",
      ),
    ),
  }),
);

const version = (...spellings: unknown[]) => choice("The version of the contract format.", spellings);

export const ONLY_1_1: Schema = { properties: { version: version(1.1, "1.1") }, required: ["version"] };
export const ONLY_1_2: Schema = {
  properties: { version: version(1.2, "1.2"), guardrails },
  required: ["version"],
};

const REQUIRED_IN_1 = {
  version: version(1),
  workflow: text("The workflow's name."),
  inputs: list("What it takes."),
  outputs: list("What it produces."),
  permissions: list("What it may ask to do.", {
    type: "object",
    minProperties: 1,
    maxProperties: 1,
    additionalProperties: { type: "string" },
    errorMessage: 'must have exactly one key, as in "github: issues:read"',
  }),
  side_effects: list("What it may change in the world."),
  approval_points: list("What waits for a person."),
  recovery_strategy: text("What it does on failure."),
  replay_semantics: text("What running it again does."),
  dependencies: list("What it relies on."),
  state: text("What it keeps between runs."),
  observability: list("What it records."),
};

export const VERSION_1 = map(
  "What a workflow may do.",
  {
    ...REQUIRED_IN_1,
    framework: text("Its agent framework."),
    provisional: { not: {}, errorMessage: "drafts need contract version 1.1 or later" },
  },
  ...Object.keys(REQUIRED_IN_1),
);

const BY_VERSION = {
  "1": VERSION_1,
  "1.1": { allOf: [ONLY_1_1, COMMON] },
  "1.2": { allOf: [ONLY_1_2, COMMON] },
};

/** The files that editors use. `contract.json` picks the right version by itself. */
export function publishedSchemas(): Record<string, Schema> {
  const titled = (title: string, schema: Schema) => ({
    $schema: DRAFT,
    title,
    ...schema,
    properties: { ...schema.properties, ...WITH_TABLE.properties },
  });
  const spellings = (name: string) => [Number(name), name];
  const anyVersion = {
    ...map("What an agent may do.", { version: version(...VERSIONS.flatMap(spellings)) }, "version"),
    allOf: VERSIONS.map((name) => ({
      if: { properties: { version: { enum: spellings(name) } }, required: ["version"] },
      then: BY_VERSION[name],
    })),
  };
  const each = VERSIONS.map(
    (name) => [`v${name}.json`, titled(`Agent Contract ${name}`, BY_VERSION[name])] as const,
  );
  return { "contract.json": titled("Agent Contract", anyVersion), ...Object.fromEntries(each) };
}
