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
): Pick<Clues, "calls" | "httpMethods" | "sql"> {
  const { source, span, node } = code;
  const text = source.text.slice(node.name?.end ?? span.start, span.end);
  const [calls, httpMethods, sql] = [new Set<string>(), [] as string[], [] as string[]];
  let isDocNext = doc !== undefined;
  let previous = "";
  for (const { groups = {}, index } of text.matchAll(source.isPython ? TOKENS.python : TOKENS.script)) {
    const { name, opens, text: string } = groups;
    // A method of something that has no name, as in `open(path).exec()`, keeps its dot.
    if (name && opens)
      calls.add(text[index - 1] === "." ? `.${name}` : imported(name.replaceAll("?", ""), code));
    if (string && isDocNext && /^("""|''')/.test(string)) isDocNext = false;
    else if (string && SQL.test(string))
      sql.push(string.replace(/^["'`]+|["'`]+$/g, "").replaceAll("\\n", "\n"));
    else if (string && /^.?(method|request).?$|\.request$/.test(previous))
      httpMethods.push(...(HTTP_METHOD.exec(string)?.slice(1) ?? []));
    previous = name ?? string ?? previous;
  }
  return { calls: [...calls], httpMethods, sql };
}
