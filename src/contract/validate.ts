import { describe, type Violation, violationsOf } from "../base/schema/violations.js";
import { isMap } from "../base/data.js";
import { listed } from "../base/text/phrases.js";
import { VERSIONS } from "./model.js";
import { versionKey, versionOf } from "./read.js";
import { COMMON, ONLY_1_1, ONLY_1_2, VERSION_1 } from "./validators.generated.js";

const VALIDATORS = { "1": [VERSION_1], "1.1": [ONLY_1_1, COMMON], "1.2": [ONLY_1_2, COMMON] };
const WHOLE = "the contract";

/** How data breaks the schema of its version. If the version is missing or unknown, that is the only violation. */
export function validate(data: unknown): Violation[] {
  const versions = listed(VERSIONS, "or");
  if (!isMap(data)) {
    const message = `the contract is ${describe(data)}, but must be a map of keys`;
    return [{ path: [], message, help: "`aclint init` writes one to start from", item: "type" }];
  }
  const version = versionOf(data);
  if (version) return VALIDATORS[version].flatMap((validator) => violationsOf(validator, data, WHOLE));

  const key = versionKey(data);
  if (data[key] === undefined) {
    const [missing] = violationsOf(ONLY_1_1, data, WHOLE);
    if (missing) return [{ ...missing, help: missing.help ?? `add a version: ${versions}` }];
  }
  return [
    { path: [key], message: `${key} is ${describe(data[key])}, but must be ${versions}`, item: "version" },
  ];
}

/** How data of an unknown version would break the latest schema. */
export function validateAsLatest(data: unknown): Violation[] {
  return [...violationsOf(COMMON, data, WHOLE), ...validateGuardrails(data)];
}

/** Guardrails are enforced on every version, although only the schema of 1.2 checks them. */
export function validateGuardrails(data: unknown): Violation[] {
  return violationsOf(ONLY_1_2, data, WHOLE).filter(({ path }) => path[0] === "guardrails");
}
