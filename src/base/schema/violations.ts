import type { ErrorObject } from "ajv";
import type { Place } from "../source/locate.js";
import type { Patch } from "../source/patch.js";
import { dotted, isList, isMap, type Path, valueAt } from "../data.js";
import { quote, shorten } from "../text/escape.js";
import { didYouMean, nearest, typos } from "../text/nearest.js";
import { listed } from "../text/phrases.js";
import { oneErrorPerMistake } from "./mistakes.js";
import type { Schema } from "./vocabulary.js";

/** An ajv validator, compiled with `allErrors` and `verbose`. */
export type Validator = ((data: unknown) => unknown) & { errors?: ErrorObject[] | null };

/** One way in which data breaks a schema, in plain words. */
export interface Violation extends Place {
  readonly message: string;
  readonly help?: string;
  readonly suggestion?: Patch;
  /** A stable name for the mistake, which baselines store: `required mode`. */
  readonly item: string;
}

/** `whole` is what messages call the top of the document. */
export function violationsOf(validate: Validator, data: unknown, whole: string): Violation[] {
  if (validate(data)) return [];
  const found = oneErrorPerMistake(validate.errors ?? []).map((error) => explain(error, data, whole));
  // A misspelt required key in a closed map is both missing and unknown.
  const seen = new Set<string>();
  return found.filter(({ path, at, item }) => {
    const identity = JSON.stringify([path, at ?? item]);
    return !seen.has(identity) && seen.add(identity);
  });
}

/** A value as a message names it. */
export function describe(value: unknown): string {
  if (typeof value === "string") return `the text ${quote(value)}`;
  if (typeof value === "number") return `the number ${value}`;
  if (typeof value === "boolean") return String(value);
  if (value === null || value === undefined) return "empty";
  return isList(value) ? "a list" : isMap(value) ? "a map" : `a ${typeof value}`;
}

function explain(error: ErrorObject, root: unknown, whole: string): Violation {
  const { keyword, data: value } = error;
  const params = error.params as Record<string, unknown>;
  const schema = (error.parentSchema ?? {}) as Schema;
  const path = pathOf(error.instancePath, root);
  const subject = path.length > 0 ? shorten(dotted(path)) : whole;
  const shown = typeof value === "string" ? quote(value) : describe(value);
  const violation = (complaint: string, more?: Partial<Violation>): Violation => {
    return { path, message: `${subject} ${complaint}`, item: `${keyword} ${shown}`, ...more };
  };

  switch (keyword) {
    case "required": {
      const keys = [params.missingProperty].flat().map(String);
      const missing =
        keys.length > 1 ? `needs one of ${listed(keys.map(quote), "or")}` : `has no ${quote(keys.join())}`;
      const more = { item: `required ${keys.join(" ")}`, help: schema.errorMessage };
      return violation(missing, { ...more, ...misspelling(keys, value, schema, path) });
    }
    case "additionalProperties":
    case "unevaluatedProperties": {
      const key = String(params.additionalProperty ?? params.unevaluatedProperty);
      const known = Object.keys(schema.properties ?? {});
      const meant = nearest(key, known);
      return violation(`does not take the key ${quote(key)}`, {
        ...renaming([...path, key], meant),
        help: didYouMean(meant) ?? schema.errorMessage ?? (known[0] && `it takes ${listed(known, "and")}`),
        item: keyword,
      });
    }
    case "enum":
    case "const": {
      const allowed = isList(params.allowedValues) ? params.allowedValues : [params.allowedValue];
      const words = allowed.filter((choice) => typeof choice === "string");
      const meant = typeof value === "string" ? nearest(value, words) : undefined;
      const choices = allowed.map((choice) => JSON.stringify(choice));
      return violation(`is ${shown}, but must be ${listed(choices, "or")}`, {
        help: didYouMean(meant) ?? schema.errorMessage,
        suggestion: meant === undefined ? undefined : { path, set: meant },
      });
    }
    case "type": {
      const types = [params.type].flat().map(String);
      const quoted = types.map((type) => `'${type}'`);
      const complaint = `is ${describe(value)}, which is not of type ${listed(quoted, "or")}`;
      return violation(complaint, { help: typeHelp(value, types) });
    }
    case "maxLength": {
      const length = Array.from(String(value)).length;
      return violation(`has ${length} characters, and the most allowed is ${String(params.limit)}`);
    }
    case "minLength":
      return violation(value === "" ? "may not be empty" : `is ${shown}, but ${String(error.message)}`);
    default:
      return violation(`is ${shown}, but ${schema.errorMessage ?? String(error.message)}`);
  }
}

/** If a missing key is there under a misspelt name, reports that name and suggests the right one. */
function misspelling(missing: readonly string[], map: unknown, schema: Schema, path: Path) {
  for (const key of isMap(map) ? Object.keys(map) : []) {
    const meant = missing.find((name) => typos(key, name) <= (name.length < 8 ? 1 : 2));
    if (meant && !Object.hasOwn(schema.properties ?? {}, key)) {
      return { ...renaming([...path, key], meant), help: didYouMean(meant) };
    }
  }
  return undefined;
}

function renaming(path: Path, renameTo: string | undefined) {
  return { path, at: "key", suggestion: renameTo === undefined ? undefined : { path, renameTo } } as const;
}

function typeHelp(value: unknown, types: readonly string[]): string | undefined {
  if (types.includes("string") && (typeof value === "number" || typeof value === "boolean")) {
    return "quote it to make it text";
  }
  if (types.includes("array")) return value === null ? "write [] for an empty list" : "make it a list";
  const typed = types.includes("boolean") ? /^(true|false)$/i : /^-?\d+(\.\d+)?$/;
  return typeof value === "string" && typed.test(value) && !types.includes("object")
    ? "remove the quotes"
    : undefined;
}

/** A JSON Pointer does not say whether "0" is a key or an index; the data does. */
function pathOf(pointer: string, root: unknown): Path {
  const path: (string | number)[] = [];
  for (const step of pointer.split("/").slice(1)) {
    path.push(isList(valueAt(root, path)) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~"));
  }
  return path;
}
