import { type Path, pointer } from "../base/data.js";
import type { Violation } from "../base/schema/violations.js";
import { Lines } from "../base/source/lines.js";
import { locate, unknownPaths } from "../base/source/locate.js";
import type { Source } from "../base/source/node.js";
import { type Gap, inspect } from "./inspect.js";
import type { Contract } from "./model.js";
import { validateGuardrails } from "./validate.js";

/** A contract that can be trusted, apart from any gaps, or every reason why not. */
export type Loaded =
  | { readonly valid: true; readonly contract: Contract; readonly gaps: readonly Gap[] }
  | { readonly valid: false; readonly errors: readonly string[] };

/** For those who need all of a contract or none: the enforcer and the diff. */
export function loadData(data: unknown): Loaded {
  return load(data, ({ message }) => message);
}

/** Loads each document of a source. Errors begin with their line; a syntax fault is one invalid document. */
export function loadSource({ text, documents, faults }: Source, isEmbedded = false): Loaded[] {
  const lines = new Lines(text);
  const onLine = (offset: number, message: string) => `line ${lines.lineAt(offset)}: ${message}`;
  if (faults.length > 0)
    return [{ valid: false, errors: faults.map(({ span, message }) => onLine(span.start, message)) }];
  return documents.map((root) =>
    load(
      root.value,
      (violation) => onLine(locate(root, violation, text, lines).start, violation.message),
      isEmbedded ? unknownPaths(root) : [],
    ),
  );
}

function load(
  data: unknown,
  explain: (violation: Violation) => string,
  unknown: readonly Path[] = [],
): Loaded {
  const { contract, violations, gaps } = inspect(data, unknown);
  const isKnown = ({ path }: Violation) => !unknown.some((gap) => pointer(gap) === pointer(path));
  // A limit that cannot be read must not pass for no limit, even where the schema lets it by.
  const errors = violations.length > 0 ? violations : validateGuardrails(data).filter(isKnown);
  return errors.length > 0 ? { valid: false, errors: errors.map(explain) } : { valid: true, contract, gaps };
}
