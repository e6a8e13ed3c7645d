/** The functions of both standard libraries, and of a few packages, that pass an input on or quote it. Any other gives no input. */
import type { Origin } from "../evaluate/values.js";
import {
  type Abstract,
  type Arguments,
  constant,
  type Foreign,
  foreign,
  holdsInput,
  listOf,
  NEVER,
  UNKNOWN,
} from "./atoms.js";
import { matchOf } from "./checks.js";
import {
  ANY_ITEM,
  ANY_KEY,
  chained,
  entriesOf,
  indexOf,
  memberOf,
  spread,
  turnsOf,
  withMember,
} from "./members.js";
import { concatenated, EVERY_LANGUAGE, joinedAt, piecesIn, quoted, replaced } from "./text.js";
import { union } from "./union.js";

export interface LibraryCall extends Arguments {
  readonly first: Abstract;
  readonly second: Abstract;
  readonly at: Origin;
  readonly apply: (callee: Abstract, args: readonly Abstract[]) => Abstract;
}

export function libraryCall(given: Arguments, at: Origin, apply: LibraryCall["apply"]): LibraryCall {
  const [first = given.rest ?? NEVER, second = given.rest ?? NEVER] = given.args;
  return { args: given.args, rest: given.rest, keywords: given.keywords, first, second, at, apply };
}

type Model = (call: LibraryCall) => Abstract;

export const positionalOf = ({ args, rest }: Arguments) => (rest ? [...args, rest] : args);

const same: Model = ({ first }) => first;
const copy: Model = ({ first }) => chained([first]);

export const pathOf = (parts: readonly Abstract[]): Abstract =>
  concatenated(parts.flatMap((part) => [constant("/"), part]).slice(1));
const path: Model = (call) => pathOf(positionalOf(call));

/** A URL that begins with an input may be absolute, and then the base counts for nothing. */
const resolved = (base: Abstract, url: Abstract): Abstract =>
  union([
    concatenated([base, constant("/"), url]),
    url.filter((atom) => holdsInput(atom) && typeof piecesIn(atom)[0] !== "string"),
  ]);

const quotedFor =
  (...languages: typeof EVERY_LANGUAGE): Model =>
  ({ args }) =>
    quoted(concatenated([listOf(args)]), languages);
const encoded = quotedFor(...EVERY_LANGUAGE);

const fromPairs: Model = ({ first, keywords = NEVER, at }) =>
  turnsOf(
    first.filter(({ kind }) => kind === "list"),
    false,
  ).reduce(
    (object, pair) => {
      const [key, other] = memberOf(pair, "0");
      const name = key?.kind === "constant" && !other ? String(key.value) : undefined;
      return withMember(object, name, memberOf(pair, "1"), at.span);
    },
    spread(at.span, [first.filter(({ kind }) => kind !== "list"), keywords]),
  );

/** `format("SELECT %I", name)` quotes each value, apart from one for `%s`. */
const sqlFormat: Model = ({ first, args, at }) =>
  joinedAt(at, [first, quoted(listOf(args.slice(1)), ["sql"])]);

const ROWS: readonly (readonly [packages: string, paths: string, model: Model])[] = [
  [
    "global",
    "String str Object.freeze structuredClone Promise.resolve Promise.all JSON.parse Buffer.from",
    same,
  ],
  ["global", "decodeURI decodeURIComponent encodeURI atob Request iter", same],
  ["global", "Array.from Set list tuple set frozenset sorted reversed", copy],
  ["global", "Object.values", ({ first }) => listOf([], memberOf(first, ANY_ITEM))],
  ["global", "Object.keys", ({ first }) => listOf([], memberOf(first, ANY_KEY))],
  ["global", "Object.entries", ({ first }) => entriesOf(first)],
  ["global", "Object.fromEntries Map dict", fromPairs],
  ["global", "Object.assign", ({ args, at }) => spread(at.span, args)],
  ["global", "enumerate", ({ first }) => listOf([], listOf([UNKNOWN, memberOf(first, ANY_ITEM)]))],
  ["global", "zip", ({ args }) => listOf([], listOf(args.map((list) => memberOf(list, ANY_ITEM))))],
  ["global", "map", ({ first, second, apply }) => listOf([], apply(first, [memberOf(second, ANY_ITEM)]))],
  ["global typing re", "filter cast split findall", ({ second }) => second],
  ["global", "next", ({ first, second }) => union([memberOf(first, ANY_ITEM), second])],
  ["global", "getattr", ({ first, second, args }) => union([indexOf(first, second), args[2] ?? NEVER])],
  ["os", "getenv environ.get", ({ second }) => union([UNKNOWN, second])],
  ["util", "promisify", same],
  ["asyncio", "wait_for create_task run", same],
  [
    "json json5 yaml copy textwrap ast base64",
    "loads parse safe_load copy deepcopy dedent literal_eval b64decode",
    same,
  ],
  ["shlex shell-quote string-argv", "split parse parseArgsStringToArgv", same],
  ["sqlalchemy psycopg psycopg2", "text SQL", same],

  [
    "path os fs",
    "normalize normpath dirname basename abspath realpath realpathSync expanduser expandvars splitext fspath",
    same,
  ],
  ["untildify expand-tilde", "default", same],
  ["path os", "join resolve", path],
  ["os fs tempfile", "tmpdir gettempdir mkdtemp mkdtempSync", () => pathOf([constant("/tmp"), UNKNOWN])],
  ["pathlib anyio", "Path PurePath PosixPath", path],
  [
    "url urllib yarl pydantic",
    "parse fileURLToPath urlparse urlsplit urlunparse unquote Request AnyUrl",
    same,
  ],
  [
    "global url httpx",
    "URL",
    ({ first, second }) => (second.length > 0 ? resolved(second, first) : concatenated([first])),
  ],
  ["urllib", "urljoin", ({ first, second }) => resolved(first, second)],
  ["re global", "compile RegExp", same],
  ["re", "match search", ({ first, second }) => matchOf(first, second) ?? second],
  ["re", "fullmatch", ({ first, second }) => matchOf(first, second, true) ?? second],
  ["re", "sub", ({ first, second, args, at }) => replaced(args[2] ?? UNKNOWN, first, second, at)],

  [
    "shlex pipes mslex shell-quote shescape shell-escape",
    "quote join default escape quoteAll",
    quotedFor("shell"),
  ],
  ["psycopg psycopg2", "Identifier Literal quote_ident", quotedFor("sql")],
  [
    "pg mysql mysql2 sqlstring pymysql",
    "escape escapeId escapeIdentifier escapeLiteral escape_string",
    quotedFor("sql"),
  ],
  ["pg-format", "ident literal", quotedFor("sql")],
  ["pg-format mysql mysql2 sqlstring", "default format", sqlFormat],
  ["global json", "JSON.stringify repr dumps", quotedFor("code")],
  ["global urllib base64", "encodeURIComponent btoa quote quote_plus b64encode", encoded],
];

const MODELS = new Map(
  ROWS.flatMap(([packages, paths, model]) =>
    packages.split(" ").flatMap((from) => paths.split(" ").map((one) => [`${from} ${one}`, model] as const)),
  ),
);

/** The access paths that a table may know something by, the longer first. */
export function accessPathsOf({ package: from, owner, name }: Foreign): string[] {
  const isBare = from !== "global" || /^(?:|globalThis)$/.test(owner);
  return [`${owner}.${name}`, ...(isBare ? [name] : [])];
}

/** A prepared statement. Its methods run the text that it was made with, and their arguments are only values. */
export const STATEMENT = foreign("prepared statement");

/** The settings of a zod schema that takes only a plain word. They stay through the rest of its chain. */
export const PLAIN_WORD = constant("plain word");

const CLIENT = /^(?:create|extend|(?:Async)?Client|ClientSession)$/;

/** What a package's function gives, if that is known. */
export function modelOf(callee: Foreign): Model | undefined {
  if (/^(?:axios|got|ky|httpx|aiohttp)$/.test(callee.package) && CLIENT.test(callee.name))
    return ({ first, keywords = NEVER }) => [{ ...resultOf(callee), settings: union([first, keywords]) }];
  if (callee.package === "zod" && /^(?:regex|uuid|enum)$/.test(callee.name))
    return ({ first }) => [
      {
        ...resultOf(callee),
        ...((callee.name !== "regex" || matchOf(first, NEVER)) && { settings: PLAIN_WORD }),
      },
    ];
  return accessPathsOf(callee)
    .map((one) => MODELS.get(`${callee.package} ${one}`))
    .find(Boolean);
}

/** A result stays its package's, so that the `query` of `new Pool()` is known for what it is. */
export const resultOf = (callee: Foreign): Foreign => ({
  ...callee,
  name: `${callee.name.replace("()", "")}()`,
});
