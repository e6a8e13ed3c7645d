import { isDeepStrictEqual } from "node:util";
import { type Data, isList, isMap, valueAt } from "../base/data.js";
import { quote } from "../base/text/escape.js";
import { readApprovals, readPermissions, readSideEffects } from "./declarations.js";
import { asMap, asNumber, asText, entriesOf, headOf } from "./fields.js";
import {
  type Constraint,
  type Contract,
  type Guardrails,
  INITIATIONS,
  type Lifecycle,
  MODES,
  type Observability,
  OBSERVABILITY_LEVELS,
  RISK_LEVELS,
  type Security,
  type Stated,
  type Version,
  VERSIONS,
} from "./model.js";
import { readIgnoredKeys } from "./ignored-keys.js";
import { normalise } from "./names.js";
import { readTable } from "./table/read.js";

const NAME_PATHS = [["system", "name"], ["agent", "name"], ["workflow"]];
const MILLISECONDS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/**
 * Turns data of any contract version into its meaning. It never fails, even on invalid data, so use
 * `inspect` to learn whether the result can be trusted.
 */
export function read(document: unknown): Contract {
  const data = asMap(document);
  const named = (key: string) =>
    entriesOf(data[key], [key])
      .map((entry) => ({ name: headOf(entry, "name"), fields: asMap(entry.value), path: entry.path }))
      .filter((entry): entry is typeof entry & { name: Stated<string> } => entry.name !== undefined);
  const namePath = NAME_PATHS.find((path) => typeof valueAt(data, path) === "string") ?? [];
  return {
    version: versionOf(data) ?? "1.2",
    name: asText(valueAt(data, namePath)),
    provisional: typeof data.provisional === "boolean" ? data.provisional : undefined,
    lifecycle: readLifecycle(data.lifecycle),
    capabilities: named("capabilities").map(({ name }) => name),
    resources: named("resources").map(({ name, fields: { access, scope }, path }) => ({
      name: normalise(name.value),
      access: typeof access === "string" ? normalise(access) : undefined,
      scope: asText(scope),
      path,
    })),
    permissions: readPermissions(data),
    sideEffects: readSideEffects(data),
    approvals: readApprovals(data),
    constraints: readConstraints(data),
    guardrails: readGuardrails(data.guardrails),
    dependencies: named("dependencies").map(({ name, fields }) => ({
      ...name,
      required: fields.required !== false,
    })),
    recovery: readKeyword(data, "recovery", "strategy") ?? readKeyword(data, "recovery_strategy", "strategy"),
    replay: readKeyword(data, "replay", "mode") ?? readKeyword(data, "replay_semantics", "mode"),
    state: { scope: asText(asMap(data.state).scope) },
    observability: readObservability(data),
    security: readSecurity(data),
    risk: RISK_LEVELS.find((level) => level === asMap(data.risk).level),
    table: readTable(data),
    document,
    namePath,
    ignoredKeys: readIgnoredKeys(data),
  };
}

/** Whether two documents mean the same. */
export function sameMeaning(before: unknown, after: unknown): boolean {
  const meaning = (contract: Contract) => ({
    ...contract,
    provisional: contract.provisional === true,
    document: undefined,
    namePath: [],
    ignoredKeys: [],
  });
  return isDeepStrictEqual(meaning(read(before)), meaning(read(after)));
}

/** The key that picks the schema: `contract_version` if it has a value, and otherwise `version`. */
export function versionKey(data: Data): "contract_version" | "version" {
  return (data.contract_version ?? null) === null ? "version" : "contract_version";
}

export function versionOf(data: Data): Version | undefined {
  const written = data[versionKey(data)];
  return VERSIONS.find((version) => version === written || Number(version) === written);
}

/** A section that is one word, written as `recovery: retry` or `recovery: { strategy: retry }`. */
function readKeyword(data: Data, key: string, field: string) {
  const written = headOf({ value: data[key], path: [key] }, field);
  return written && { ...written, value: normalise(written.value) };
}

function readLifecycle(lifecycle: unknown): Lifecycle {
  const fields = asMap(lifecycle);
  const mode = MODES.find((known) => known === fields.mode) ?? "request-response";
  const initiation = INITIATIONS.find((known) => known === fields.initiation);
  return {
    declared: isMap(lifecycle),
    mode,
    initiation: initiation ?? (mode === "request-response" ? "human-only" : undefined),
    idleBehavior: asText(fields.idle_behavior),
  };
}

function readConstraints(data: Data): Constraint[] {
  return entriesOf(data.constraints, ["constraints"]).flatMap(({ value, path }) => {
    const { type, minimum, maximum, allowed, currency, unit, scope } = asMap(value);
    if (typeof type !== "string") return [];
    return {
      type: normalise(type),
      minimum: asNumber(minimum),
      maximum: asNumber(maximum),
      allowed: isList(allowed)
        ? allowed.filter((item) => typeof item === "string").map(normalise)
        : undefined,
      currency: asText(currency),
      unit: asText(unit),
      scope: asText(scope),
      path,
    };
  });
}

function readGuardrails(guardrails: unknown): Guardrails {
  const { fail_closed, rate_limit, budgets } = asMap(guardrails);
  const sideEffects = asNumber(asMap(budgets).side_effects_per_window);
  const window = asText(asMap(budgets).window) ?? "";
  const windowMs = Number(window.slice(0, -1)) * (MILLISECONDS[window.slice(-1)] ?? NaN);
  return {
    declared: guardrails !== undefined,
    failClosed: fail_closed !== false,
    callsPerMinute: asNumber(asMap(rate_limit).max_calls_per_minute),
    budget:
      sideEffects === undefined || Number.isNaN(windowMs) ? undefined : { sideEffects, windowMs, window },
  };
}

function readObservability(data: Data): Observability {
  const written = entriesOf(data.observability, ["observability"]).flatMap(
    (entry) => headOf(entry, "level") ?? [],
  );
  const said = written.filter(({ value }) => value.trim() !== "");
  const levels = new Set(
    said.map(({ value }) => OBSERVABILITY_LEVELS.find((level) => level === normalise(value))),
  );
  const level = levels.size === 0 ? "none" : levels.size === 1 ? [...levels][0] : undefined;
  const path = written.length === 1 && written[0] ? written[0].path : ["observability"];
  const sinks = entriesOf(asMap(data.observability).sinks, []).map(({ value }) => asText(value) ?? "");
  const records = [...(level ? [] : said.map(({ value }) => value)), ...sinks].map(normalise);
  return { declared: data.observability !== undefined, level, records, path };
}

function readSecurity(data: Data): Security {
  const flagsOf = ({ value, path }: Stated<unknown>, owner: string, names: readonly string[]) =>
    names.map((name) => ({
      value: `${name} of ${owner}`,
      flag: name,
      path: [...path, name],
      on: asMap(value)[name] === true,
    }));
  const own = flagsOf({ value: data.security, path: ["security"] }, "security", [
    "sandbox_required",
    "auth_required",
  ]);
  const artifacts = entriesOf(data.artifacts, ["artifacts"]).flatMap((entry) => {
    const owner = `the artifact ${quote(normalise(asText(asMap(entry.value).name) ?? ""))}`;
    return flagsOf(entry, owner, ["integrity_required", "provenance_required"]);
  });
  return { flags: [...own, ...artifacts], transport: asText(asMap(data.security).transport_security) };
}
