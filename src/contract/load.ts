import type { Violation } from "../base/schema/violations.js";
import { Lines } from "../base/source/lines.js";
import { locate } from "../base/source/locate.js";
import type { Source } from "../base/source/node.js";
import { inspect } from "./inspect.js";
import type { Contract } from "./model.js";
import { validateGuardrails } from "./validate.js";

/** A contract that can be trusted whole, or every reason why not. */
export type Loaded =
  | { readonly valid: true; readonly contract: Contract }
  | { readonly valid: false; readonly errors: readonly string[] };

/** For those who need all of a contract or none: the enforcer and the diff. */
export function loadData(data: unknown): Loaded {
  return load(data, ({ message }) => message);
}

/** Loads each document of a source. Errors begin with their line; a syntax fault is one invalid document. */
export function loadSource({ text, documents, faults }: Source): Loaded[] {
  const lines = new Lines(text);
  const onLine = (offset: number, message: string) => `line ${lines.lineAt(offset)}: ${message}`;
  if (faults.length > 0)
    return [{ valid: false, errors: faults.map(({ span, message }) => onLine(span.start, message)) }];
  return documents.map((root) =>
    load(root.value, (violation) => onLine(locate(root, violation, text, lines).start, violation.message)),
  );
}

function load(data: unknown, explain: (violation: Violation) => string): Loaded {
  const { contract, violations } = inspect(data);
  // A limit that cannot be read must not pass for no limit, even where the schema lets it by.
  const errors = violations.length > 0 ? violations : validateGuardrails(data);
  return errors.length > 0 ? { valid: false, errors: errors.map(explain) } : { valid: true, contract };
}
