import type { Classification, Effect } from "./model.js";

/** What a reader saw of a tool. Only the name is needed. */
export interface Clues {
  readonly name: string;
  readonly description?: string;
  /** MCP's `readOnlyHint` and `destructiveHint`. */
  readonly hints?: { readonly readOnly?: boolean; readonly destructive?: boolean };
  /** The effect of a library's or a provider's own tool, from a framework's table. */
  readonly known?: Effect;
  /** Other names for it: its function, its class or its id. */
  readonly aliases?: readonly string[];
  /** What its body calls, as written or as imported: `subprocess.run`, `fs.unlink`, `requests.post`. */
  readonly calls?: readonly string[];
  /** The HTTP methods that its body names. */
  readonly httpMethods?: readonly string[];
  /** Strings in its body that may be SQL. */
  readonly sql?: readonly string[];
}

/** Says what a tool does, from the best evidence that there is. */
export function classify({ hints, known }: Clues): Classification {
  if (hints?.readOnly) return { effect: "read", evidence: "readOnlyHint", stated: true };
  if (hints?.destructive) return { effect: "destructive", evidence: "destructiveHint", stated: true };
  return known ? { effect: known, evidence: "a library's tool" } : { effect: "unknown" };
}
