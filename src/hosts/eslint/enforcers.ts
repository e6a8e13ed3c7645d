import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { inspect } from "../../contract/inspect.js";
import type { Contract } from "../../contract/model.js";
import { readBounded } from "../../base/source/file.js";
import { unknownPaths } from "../../base/source/locate.js";
import type { Node } from "../../base/source/node.js";
import { parseFile } from "../../base/source/parse.js";
import { ancestry } from "../../repository/paths.js";
import { isOurs } from "./imports.js";
import type { Evaluator } from "./literals.js";
import { type Ast, type Code, dottedName, propertyName, soleValue, unwrapped, variableOf } from "./scope.js";

interface Surroundings {
  readonly code: Code;
  readonly evaluator: Evaluator;
  readonly cwd: string;
  readonly filename: string;
}

/** The expression that made the value of a variable, or of a field of `this`. */
export function makerOf(code: Code, written: Ast): Ast | undefined {
  const node = unwrapped(written);
  if (node.type === "Identifier") {
    const variable = variableOf(code, node);
    const value = variable && soleValue(variable);
    return value && unwrapped(value);
  }
  const owner: Ast | undefined = node.type === "MemberExpression" ? node.object : undefined;
  if (node.type !== "MemberExpression" || owner?.type !== "ThisExpression") return node;
  let body: Ast | undefined = node.parent;
  while (body && body.type !== "ClassBody") body = body.parent;
  const name = propertyName(node.property, node.computed);
  const members: Ast[] = body?.body ?? [];
  const field = members.find(
    (member) => member.type === "PropertyDefinition" && propertyName(member.key, member.computed) === name,
  );
  return field?.type === "PropertyDefinition" && field.value ? unwrapped(field.value) : undefined;
}

/**
 * The contracts that an enforcer may have been made with. A relative path depends on where the program is
 * started, so there can be several. If any cannot be read whole, there are none.
 */
export function contractsOf(maker: Ast, surroundings: Surroundings): Contract[] {
  const { code, evaluator } = surroundings;
  const [argument] = maker.type === "CallExpression" ? maker.arguments : [];
  if (maker.type !== "CallExpression" || !argument) return [];
  const roots = isOurs(code, maker.callee, "ContractEnforcer.from")
    ? [evaluator.evaluate(argument)]
    : isOurs(code, maker.callee, "ContractEnforcer.load")
      ? filesNamedBy(argument, surroundings).map(rootOf)
      : [];
  const inspections = roots.map((root) => root && inspect(root.value, unknownPaths(root)));
  const known = inspections.flatMap((one) =>
    one && !one.leftOut.has("permissions") && !one.leftOut.has("sideEffects") ? one.contract : [],
  );
  return known.length === roots.length ? known : [];
}

function filesNamedBy(written: Ast, { code, evaluator, cwd, filename }: Surroundings): string[] {
  const here = dirname(resolve(cwd, filename));
  const textOf = (part: Ast | undefined) =>
    part ? [evaluator.evaluate(part).value].filter((value) => typeof value === "string") : [];
  const node = makerOf(code, written) ?? written;
  const [first, second, ...more]: (Ast | undefined)[] =
    node.type === "NewExpression" || node.type === "CallExpression" ? node.arguments : [];
  const callee =
    node.type === "NewExpression" || node.type === "CallExpression" ? (dottedName(node.callee) ?? "") : "";

  const besideThisFile =
    callee === "URL" && second && dottedName(second) === "import.meta.url"
      ? textOf(first)
      : /(^|\.)(join|resolve)$/.test(callee) &&
          first &&
          more.length === 0 &&
          ["import.meta.dirname", "__dirname"].includes(dottedName(first) ?? "")
        ? textOf(second)
        : [];
  const fromAnywhere = textOf(written).flatMap((path) =>
    [cwd, ...ancestry(here)].map((folder) => resolve(folder, path)),
  );
  return [...new Set([...besideThisFile.map((path) => resolve(here, path)), ...fromAnywhere])].filter(
    (file) => existsSync(file),
  );
}

/** Read on every run and never cached, so that an editor shows an edit to the file at once. */
function rootOf(file: string): Node | undefined {
  try {
    const { documents } = parseFile(readBounded(file), file);
    return documents.length === 1 ? documents[0] : undefined;
  } catch {
    return undefined;
  }
}
