/**
 * What a tool's body shows of its effect. This reads the text, and not the tree: it only feeds a guess, and
 * lowering every body would cost as much again as parsing it.
 */
import type { Clues } from "../effect.js";
import { atHand, type Closure, NOTHING } from "./evaluate/values.js";

const STRING = /"(?:[^"\\\n]|\\[^])*"?|'(?:[^'\\\n]|\\[^])*'?/.source;
const NAME = /(?<name>[\w$]+(?:\??\.[\w$]+)*)(?<opens>\()?/.source;
/** Comments come first, so that nothing in one is taken for code. */
const TOKENS = {
  python: new RegExp(`#.*|(?<text>"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|${STRING})|${NAME}`, "g"),
  script: new RegExp(`//.*|/\\*[^]*?(?:\\*/|$)|(?<text>\`[^\`]*\`?|${STRING})|${NAME}`, "g"),
};

const HTTP_METHOD = /^.(GET|POST|PUT|PATCH|DELETE).$/i;
const SQL = /^["'`]+\s*(?:select|insert|update|delete|drop|alter|truncate|create|with)\s/i;

/** Calls that take SQL whatever they are called on, and calls that take it on a database. */
const SQL_RUNNER = /(?:^|\.)(?:unsafe|\$\w+RawUnsafe|executescript|exec_driver_sql|read_sql(?:_query)?)$/;
const RUNNER = /\.(?:execute(?:many)?|exec|query|prepare|raw|run|all|fetch|sql)$/;
const DATABASE =
  /(?:^|[._])(?:cur|cursor|con|conn|connection|db|database|pool|pg|knex|sequelize)\.\w+$|(?:sql|duckdb|postgres)\w*\.\w+$/i;
/** An argument that begins with a variable: `sql`, `text(args.sql)`, `f"{sql} LIMIT 9"`. */
const VARIABLE =
  /\s*(?:text\(\s*)?(?:f"+\s*\{|f'+\s*\{|`\s*\$\{)?(?<path>(?<variable>[a-z_$][\w$]*)[\w$.]*)(?![\w$"'`])/iy;

/** Whether the call whose arguments begin at `start` runs SQL from a parameter, or from a value that is not in view. */
function runsAnySql(callee: string, body: string, start: number): boolean {
  if (!SQL_RUNNER.test(callee) && !RUNNER.test(callee)) return false;
  VARIABLE.lastIndex = start;
  const { path = "", variable = "" } = VARIABLE.exec(body)?.groups ?? {};
  // `select(Order)` builds a query, and `self.QUERY` is a constant.
  if (
    !variable ||
    /^(?:self|this)$/.test(variable) ||
    (body[VARIABLE.lastIndex] === "(" && path === variable)
  )
    return false;
  if (!SQL_RUNNER.test(callee) && !DATABASE.test(callee) && !/sql/i.test(path)) return false;
  const name = String.raw`(?<![\w$.])${variable.replaceAll("$", "\\$")}(?![\w$])`;
  const written = String.raw`${name}\s*(?::\s*\w+\s*)?=[\s(]*(?:text\(\s*)?(?:\w*["'\`]+\s*\w|(?:\w+\.)?select\()`;
  // A name that the function has not mentioned before is a constant of its module.
  const before = body.slice(0, start);
  return new RegExp(name).test(before) && !new RegExp(written).test(before);
}

/** `sp.run`, with its first name replaced by what it was imported as: `subprocess.run`. */
function imported(callee: string, code: Closure): string {
  const first = callee.split(".", 1)[0] ?? "";
  const [known] = atHand(code.lookup(first) ?? NOTHING);
  return known?.kind === "opaque" && known.path
    ? known.path.replace(/\.default$/, "") + callee.slice(first.length)
    : callee;
}

export function readBody(
  code: Closure,
  doc: string | undefined,
): Pick<Clues, "calls" | "httpMethods" | "sql" | "runsAnySql"> {
  const { source, span, node } = code;
  const text = source.text.slice(node.name?.end ?? span.start, span.end);
  const [calls, httpMethods, sql] = [new Set<string>(), [] as string[], [] as string[]];
  let isDocNext = doc !== undefined;
  let previous = "";
  let runsAny = false;
  for (const { groups = {}, index } of text.matchAll(source.isPython ? TOKENS.python : TOKENS.script)) {
    const { name, opens, text: string } = groups;
    // A method of something that has no name, as in `open(path).exec()`, keeps its dot.
    if (name && opens) {
      const isMethod = text[index - 1] === ".";
      calls.add(isMethod ? `.${name}` : imported(name.replaceAll("?", ""), code));
      runsAny ||= runsAnySql(isMethod ? `${previous}.${name}` : name, text, index + name.length + 1);
    }
    if (string && isDocNext && /^("""|''')/.test(string)) isDocNext = false;
    else if (string && SQL.test(string))
      sql.push(string.replace(/^["'`]+|["'`]+$/g, "").replaceAll("\\n", "\n"));
    else if (string && /^.?(method|request).?$|\.request$/.test(previous))
      httpMethods.push(...(HTTP_METHOD.exec(string)?.slice(1) ?? []));
    previous = name ?? string ?? previous;
  }
  return { calls: [...calls], httpMethods, sql, runsAnySql: runsAny };
}
