import type { ASTNode } from "@marcbachmann/cel-js";
import { type Data, dotted, isList, isMap, type Path } from "../../base/data.js";
import { quote } from "../../base/text/escape.js";
import { literalText, nodesOf } from "../../contract/cel/tree.js";
import { normalise } from "../../contract/names.js";
import { lookalikeFinder } from "../protocol/json.js";

/** Says why a server could read a call's arguments otherwise than the contract does, if one could. */
export type ArgumentCheck = (args: Data) => string | undefined;

/** Go reads half a surrogate pair as U+FFFD, and Python writes it into a file's name as a raw byte. */
const LONE_SURROGATE = /[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]/;

/** `expressions` are all the CEL that judges a tool. `constraints` are the types that bind an argument by its name. */
export function argumentCheck(
  expressions: readonly ASTNode[],
  constraints: readonly string[],
): ArgumentCheck {
  const { variables, fields } = namesIn(expressions);
  const variableLike = lookalikeFinder(variables);
  const fieldLike = lookalikeFinder(fields);
  const constraintLike = lookalikeFinder(constraints);

  /** `isRead`: the contract reads the argument that holds this value. `isJudged`: it names the value itself. */
  function doubtAbout(
    value: unknown,
    path: (string | number)[],
    isRead: boolean,
    isJudged: boolean,
  ): string | undefined {
    if (typeof value === "string" && LONE_SURROGATE.test(value))
      return doubt(path, "is not well-formed Unicode");
    if (typeof value === "bigint" && isJudged) {
      return doubt(
        path,
        "is an integer so large that some servers would round it, and the contract judges it",
      );
    }
    for (const [step, member] of membersOf(value)) {
      path.push(step);
      const isKey = typeof step === "string";
      const found =
        (isKey ? doubtAboutKey(step, path, isRead ? fieldLike(step) : undefined) : undefined) ??
        doubtAbout(member, path, isRead, isJudged && (!isKey || fields.has(step)));
      if (found) return found;
      path.pop();
    }
    return undefined;
  }

  return (args) => {
    for (const [name, value] of Object.entries(args)) {
      // A constraint measures its argument in any letter case, where an expression reads one spelling.
      const isMeasured = constraints.length > 0 && constraints.includes(normalise(name));
      const lookalike = variableLike(name) ?? (isMeasured ? undefined : constraintLike(name));
      const isRead = isMeasured || variables.has(name);
      const found = doubtAboutKey(name, [name], lookalike) ?? doubtAbout(value, [name], isRead, isRead);
      if (found) return found;
    }
    return undefined;
  };
}

const doubt = (path: Path, why: string) => `the argument ${quote(dotted(path))} ${why}`;

function doubtAboutKey(key: string, path: Path, lookalike: string | undefined): string | undefined {
  if (LONE_SURROGATE.test(key)) return doubt(path, "is not well-formed Unicode");
  return lookalike === undefined
    ? undefined
    : doubt(path, `could be read as ${quote(lookalike)}, which the contract names`);
}

function membersOf(value: unknown): Iterable<readonly [string | number, unknown]> {
  return isList(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
}

/** In `order.total`, the variable is `order` and the field is `total`. */
function namesIn(expressions: readonly ASTNode[]) {
  const nodes = expressions.flatMap(nodesOf);
  const ids = nodes.flatMap((node) => (node.op === "id" ? [node.args] : []));
  const selected = nodes.flatMap((node) => (node.op === "." || node.op === ".?" ? [node.args[1]] : []));
  // Any string may name a field, as in `"total" in order`. None may excuse a lookalike of a sure name.
  const lookalikeOf = lookalikeFinder(ids.includes("args") ? [...ids, ...selected] : selected);
  const texts = nodes.flatMap((node) => literalText(node) ?? []).filter((text) => !lookalikeOf(text));
  const fields = [...selected, ...texts];
  // `args.type` is the argument `type`.
  return { variables: new Set(ids.includes("args") ? [...ids, ...fields] : ids), fields: new Set(fields) };
}
