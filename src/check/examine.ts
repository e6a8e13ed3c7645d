// The engine's first step: what each document of a source means, and how much of that can be trusted.
import { isMap } from "../base/data.js";
import { type Validator, type Violation, violationsOf } from "../base/schema/violations.js";
import { unknownPaths } from "../base/source/locate.js";
import type { Node } from "../base/source/node.js";
import type { ScriptSource } from "../carriers/index.js";
import type { ContractPath } from "../carriers/javascript/enforcer-calls.js";
import { inspect } from "../contract/inspect.js";
import type { Contract } from "../contract/model.js";
import { isOtherFormat } from "../contract/other-formats.js";
import type { AgentGraph } from "./agent-graph.js";
import type { CheckedCall, RuleInput, SourceTools, Written } from "./rule.js";

/** One contract, ready for the rules. */
export interface Document extends Omit<Written, "skipped"> {
  readonly input: RuleInput;
  /** The parts of `input` that are not there to be read. A rule that reads one is skipped. */
  readonly unknown: ReadonlySet<keyof RuleInput>;
  /** The parts that break the schema. What a rule makes of one is held back. */
  readonly invalid: ReadonlySet<keyof RuleInput>;
  /** Added by a host that reads other files. */
  readonly sources?: SourceTools;
}

export interface Examined {
  /** What findings call the source. */
  readonly file: string;
  readonly source: ScriptSource;
  readonly documents: readonly Document[];
  readonly calls: readonly CheckedCall[];
  /** The run's agents, if the source is checked for these and not for contracts. */
  readonly graph?: AgentGraph;
  /** Agents that the run did not search for may have problems in this source too. */
  readonly mayLackAgents?: boolean;
}

export interface ExamineOptions {
  /** A team's own schemas, checked on top of ours. */
  readonly schemas?: readonly Validator[];
  /** The contracts that a script may mean by a path; `undefined` for each that cannot be read. */
  readonly contractsAt?: (path: ContractPath) => readonly (Node | undefined)[];
}

export function examine(
  file: string,
  source: ScriptSource,
  { schemas = [], contractsAt }: ExamineOptions,
): Examined {
  const documents = source.documents.map((root) =>
    examineDocument(root, source.script !== undefined, schemas),
  );
  const enforced = new Map<object, readonly Contract[]>();
  const calls = (source.script?.calls ?? []).map(({ contract, ...call }) => {
    const contracts =
      enforced.get(contract) ??
      declaringWhole("span" in contract ? [contract] : (contractsAt?.(contract) ?? []));
    enforced.set(contract, contracts);
    return { ...call, contracts };
  });
  return { file, source, documents, calls };
}

function examineDocument(root: Node, isEmbedded: boolean, schemas: readonly Validator[]): Document {
  const data = root.value;
  const { contract, violations, gaps, leftOut } = inspect(data, isEmbedded ? unknownPaths(root) : []);
  const isForeign = violations.length > 0 && !isEmbedded && isOtherFormat(data);
  const isWhole = isMap(data) && gaps.length === 0 && !isForeign;
  const isOnlyInvalid = isMap(data) && violations.length > 0 && !isForeign;
  const unknown = isOnlyInvalid ? gaps.flatMap(({ sections }) => sections) : [...leftOut];
  const extra = isWhole ? schemas.flatMap((schema) => violationsOf(schema, data, "the contract")) : [];
  return {
    root,
    gaps,
    violations: isForeign ? violations.slice(0, 1).map(asOtherFormat) : [...violations, ...extra],
    input: { ...contract, data: isWhole ? data : {} },
    unknown: new Set<keyof RuleInput>(isWhole ? unknown : [...unknown, "data"]),
    invalid: leftOut,
  };
}

function asOtherFormat({ path, at, item, message }: Violation): Violation {
  const help = `if it is meant to be one: ${message}`;
  return { path, at, item, message: "this is some other format, not an Agent Contract", help };
}

/** The contracts, or none if the declarations of any one of them are in doubt. */
function declaringWhole(roots: readonly (Node | undefined)[]): Contract[] {
  const inspections = roots.map((root) => root && inspect(root.value, unknownPaths(root)));
  const known = inspections.flatMap((one) =>
    one && !one.leftOut.has("permissions") && !one.leftOut.has("sideEffects") ? one.contract : [],
  );
  return known.length === roots.length ? known : [];
}
