import type { ErrorObject } from "ajv";

/** Keywords that only repeat that something inside them failed. */
const WRAPPERS = new Set(["if", "propertyNames"]);
/** One map can break these keywords several times, once for each key. */
const ABOUT_KEYS = new Set(["required", "additionalProperties", "unevaluatedProperties"]);

/** Keeps one error for each mistake. ajv reports every keyword that a value fails, in every branch that it tried. */
export function oneErrorPerMistake(errors: readonly ErrorObject[]): ErrorObject[] {
  const kept: ErrorObject[] = [];
  for (const error of errors) {
    if (error.keyword === "oneOf" || error.keyword === "anyOf") {
      const branches = kept.splice(kept.findLastIndex((earlier) => !isBranchOf(error, earlier)) + 1);
      for (const shown of errorsOfUnion(error, branches)) kept.push(shown);
    } else if (!WRAPPERS.has(error.keyword)) {
      kept.push(error);
    }
  }
  const best = new Map<string, ErrorObject>();
  for (const error of kept) {
    const about = ABOUT_KEYS.has(error.keyword) ? JSON.stringify(error.params) : "";
    const place = `${error.instancePath}\n${about}`;
    if (!best.has(place) || error.keyword === "enum") best.set(place, error);
  }
  return [...best.values()];
}

/** A union's errors come straight before its own. Those reached through `$ref` carry the target's path. */
function isBranchOf(union: ErrorObject, error: ErrorObject): boolean {
  if (!`${error.instancePath}/`.startsWith(`${union.instancePath}/`)) return false;
  if (error.schemaPath.startsWith(`${union.schemaPath}/`)) return true;
  return (union.schema as { $ref?: string }[]).some(
    ({ $ref }) => $ref && error.schemaPath.startsWith(`${$ref}/`),
  );
}

/** The errors to show for a failed `oneOf` or `anyOf`: those of the one branch that has the value's type, if any. */
function errorsOfUnion(union: ErrorObject, errors: readonly ErrorObject[]): readonly ErrorObject[] {
  const isAtUnion = (keyword: string) => (error: ErrorObject) =>
    error.keyword === keyword && error.instancePath === union.instancePath;
  const merged = (from: readonly ErrorObject[], keyword: string, param: string) => {
    const values = new Set(from.flatMap((error) => error.params[param] as unknown));
    return [{ ...union, keyword, params: { [param]: [...values] } }];
  };
  const branchCount = (union.schema as unknown[]).length;
  const wrongType = errors.filter(isAtUnion("type"));
  const rest = errors.filter(
    (error) => !wrongType.some(({ parentSchema }) => parentSchema === error.parentSchema),
  );

  if (union.params.passingSchemas) return [{ ...union, message: "must fit only one of the allowed forms" }];
  if (wrongType.length === branchCount) return merged(wrongType, "type", "type");
  if (wrongType.length === branchCount - 1 && rest.length > 0) return rest;
  if (rest.length === branchCount && rest.every(isAtUnion("required"))) {
    return merged(rest, "required", "missingProperty");
  }
  return [{ ...union, message: "must fit one of the allowed forms" }];
}
