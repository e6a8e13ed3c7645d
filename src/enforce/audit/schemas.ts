// The lines of a trace and of an audit file. scripts/generate.js compiles these into validators.
import type { Schema } from "../../base/schema/vocabulary.js";

export const AUDIT_VERSION = 1;

/** The latest time that a `Date` holds. */
const MAX_TIME = 8.64e15;

const field = (expected: string, schema: Schema): Schema => ({
  ...schema,
  errorMessage: `must be ${expected}`,
});
const oneOf = (...values: string[]) => field(`one of ${values.join(", ")}`, { enum: values });

const text = field("a string", { type: "string" });
const flag = field("a boolean", { type: "boolean" });
const count = field("a count", { type: "integer", minimum: 1 });
const hash = field("64 hexadecimal digits", { type: "string", pattern: "^[0-9a-fA-F]{64}$" });
const hashOrNull = field("null or 64 hexadecimal digits", { ...hash, type: ["string", "null"] });

function line(required: Record<string, Schema>, optional: Record<string, Schema>): Schema {
  return { type: "object", required: Object.keys(required), properties: { ...required, ...optional } };
}

/** Scyvera's format, which allows no other field. */
export const TRACE_LINE: Schema = {
  ...line(
    {
      action_name: text,
      action_type: text,
      contract_field_reference: text,
      declared: flag,
      hash_of_contract: hash,
      node_id: field("null or a non-empty string", { type: ["string", "null"], pattern: "[^]" }),
      reason: text,
      result: oneOf("allowed", "pending_approval", "violation"),
      timestamp: field("an ISO-8601 time", { type: "string" }),
    },
    { provisional: flag },
  ),
  additionalProperties: false,
};

/** What every line of an audit file has. A line may have more fields, so that a release can add one. */
export const CHAIN_LINK = line(
  {
    version: field(`${AUDIT_VERSION}; a later format needs a later aclint`, { const: AUDIT_VERSION }),
    writer: text,
    previous: hashOrNull,
    time: field("a time in milliseconds", { type: "number", minimum: -MAX_TIME, maximum: MAX_TIME }),
  },
  { after: hash, lost: count },
);

export const AUDIT_ENTRY = line(
  {
    action: text,
    type: text,
    decision: oneOf("ALLOWED", "DENIED", "PENDING"),
    reason: text,
    field: text,
    declared: flag,
    contractHash: hash,
  },
  {
    observed: flag,
    inexact: flag,
    withinCadence: flag,
    cadenceOff: flag,
    maxInvocations: count,
    windowMs: count,
    grantTtlMs: count,
    provisional: flag,
    invocation: text,
    agent: text,
    stateKey: text,
    server: text,
    user: text,
    tool: text,
    requestId: text,
    approver: text,
    code: text,
  },
);

export const AUDIT_OUTCOME = line(
  { outcome: oneOf("succeeded", "failed", "cancelled"), call: hashOrNull },
  {},
);
