import { isList } from "../../base/data.js";
import { memoized } from "../../base/memo.js";
import { CONVERSIONS } from "./conversions.js";
import { EvaluationError } from "./errors.js";
import { compilePattern } from "./patterns.js";
import { type FollowLinks, host, within } from "./places.js";
import { constant, DURATION, standardOperation, TIMESTAMP } from "./standard.js";
import { TEXT_METHODS } from "./text-methods.js";
import { TIME_METHODS } from "./time-methods.js";
import { asText, type Implementation, keysOf, type Kind, kindOf, wholeAsInt } from "./values.js";

const MAX_ARGUMENT_PATTERN_LENGTH = 1000;

const METHODS = { ...TEXT_METHODS, ...TIME_METHODS };

/** The types that cel-js cannot tell from our values. */
const TYPE_NAMES: Partial<Record<Kind, string>> = {
  "a list": "list",
  "a map": "map",
  "a timestamp": TIMESTAMP,
  "a duration": DURATION,
};

/** What a function needs besides its operands. */
export interface Context {
  /** The text that the expression itself spells out. */
  readonly literals: ReadonlySet<string>;
  readonly followLinks: FollowLinks | undefined;
}

export function functionNamed(
  name: string,
  isMethod: boolean,
  arity: number,
  { literals, followLinks }: Context,
): Implementation {
  const variables = ["a", "b", "c"].slice(isMethod ? 1 : 0, arity).join();
  const standard = standardOperation(`${isMethod ? "a." : ""}${name}(${variables})`);
  switch (name) {
    case "within":
      return ([path, folder]) => within(asText(path), asText(folder), followLinks);
    case "host":
      return ([url]) => host(asText(url));
    case "matches":
      return matcher(literals);
    case "dyn":
      return ([value]) => value;
    case "size":
      return ([value]) => {
        if (isList(value)) return BigInt(value.length);
        return kindOf(value) === "a map" ? BigInt(keysOf(value).length) : standard([value]);
      };
    case "type":
      return ([value]) => {
        const typeName = TYPE_NAMES[kindOf(value)];
        return typeName ? constant(typeName) : standard([value]);
      };
    default:
      if (!isMethod) return CONVERSIONS[name] ?? standard;
      return METHODS[name] ?? ((operands) => standard(operands.map(wholeAsInt)));
  }
}

/** A pattern that the caller chose is never cached, or the cache could grow without end. */
function matcher(literals: ReadonlySet<string>): Implementation {
  const compileOnce = memoized(compilePattern);
  const patternOf = (source: string) => {
    if (literals.has(source)) return compileOnce(source);
    return source.length <= MAX_ARGUMENT_PATTERN_LENGTH ? compilePattern(source) : undefined;
  };
  return ([text, source]) => {
    const [subject, pattern] = [asText(text), patternOf(asText(source))];
    if (!pattern) throw new EvaluationError("the pattern is too long, or is not one that RE2 accepts");
    return pattern.test(subject);
  };
}
