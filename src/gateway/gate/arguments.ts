import { type Data, dotted, isList, isMap, type Path } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import { normalise } from "../../contract/names.js";
import { lookalikeFinder } from "../protocol/json.js";
import type { NamesRead } from "./names-read.js";

/** Says why a server could read a call's arguments otherwise than the contract does, if one could. */
export type ArgumentCheck = (args: Data) => string | undefined;

/** Who reads a tool's arguments, besides the server. */
interface Readers {
  /** What the tool's conditions and measures name. */
  readonly names: NamesRead;
  /** The types of the constraints that limit an argument by its name. */
  readonly constraints: readonly string[];
  /** Whether a person may be shown the arguments, to approve them. */
  readonly mayBeHeld: boolean;
}

/** In `order.total > 5`, `order` and its `total` are "read", and its other fields are "beside" what is. */
type Relevance = "read" | "beside" | "unread";

/** Go reads half a surrogate pair as U+FFFD, and Python writes it into a file's name as a raw byte. */
const LONE_SURROGATE = /\p{Surrogate}/u;

export function argumentCheck({ names, constraints, mayBeHeld }: Readers): ArgumentCheck {
  const argumentLike = lookalikeFinder(names.arguments);
  const fieldLike = lookalikeFinder(names.fields);
  const constraintLike = lookalikeFinder(constraints);

  function flawOfScalar(value: unknown, isRead: boolean): string | undefined {
    if (typeof value === "string")
      return LONE_SURROGATE.test(value) ? "is not well-formed Unicode" : undefined;
    // `readClientLine` gives NaN for a number that a double would round.
    if (Number.isNaN(value) && (isRead || mayBeHeld))
      return "is a number that cannot be judged exactly; write it with fewer digits";
    if (typeof value === "bigint" && isRead && BigInt(Number(value)) !== value)
      return "is an integer so large that some servers would round it, and the contract judges it";
    return undefined;
  }

  /** `path` grows and shrinks in place, so that a large argument costs no copies of it. */
  function flawIn(value: unknown, path: (string | number)[], relevance: Relevance): string | undefined {
    const flaw = flawOfScalar(value, relevance === "read");
    if (flaw) return about(path, flaw);
    for (const [step, member] of membersOf(value)) {
      path.push(step);
      const found =
        typeof step === "number"
          ? flawIn(member, path, relevance)
          : (flawOfKey(step, path, relevance === "unread" ? undefined : fieldLike(step)) ??
            flawIn(member, path, relevance === "read" && !names.fields.has(step) ? "beside" : relevance));
      if (found) return found;
      path.pop();
    }
    return undefined;
  }

  return (args) => {
    for (const [name, value] of Object.entries(args)) {
      // A constraint measures its argument in any letter case, where an expression reads one spelling.
      const isMeasured = constraints.length > 0 && constraints.includes(normalise(name));
      const lookalike = argumentLike(name) ?? (isMeasured ? undefined : constraintLike(name));
      const relevance = isMeasured || names.arguments.has(name) ? "read" : "unread";
      const found = flawOfKey(name, [name], lookalike) ?? flawIn(value, [name], relevance);
      if (found) return `was given arguments that a server could misread: ${found}`;
    }
    return undefined;
  };
}

const about = (path: Path, flaw: string) => `the argument ${quote(dotted(path))} ${flaw}`;

function flawOfKey(key: string, path: Path, lookalike: string | undefined): string | undefined {
  if (LONE_SURROGATE.test(key)) return about(path, "is not well-formed Unicode");
  return lookalike === undefined
    ? undefined
    : about(path, `could be read as ${quote(lookalike)}, which the contract names`);
}

function membersOf(value: unknown): Iterable<readonly [string | number, unknown]> {
  return isList(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
}
