// Generated CEL tests, and calls whose arguments have the types that those tests expect.
import fc from "fast-check";

const pick = fc.constantFrom;
const few = (item) => fc.array(item, { maxLength: 3 });
const record = (fields, requiredKeys = Object.keys(fields)) =>
  fc.record(fields, { requiredKeys, noNullPrototype: true });
/** The template's holes are arbitraries. */
const cel = (strings, ...holes) => fc.tuple(...holes).map((parts) => String.raw(strings, ...parts));

const [number, word] = [pick(-1, 0, 1, 2, 2.5), pick("", "a", "ab", "1")];

export const calls = record({
  n: number,
  m: number,
  s: word,
  t: word,
  flag: fc.boolean(),
  numbers: few(number),
  words: few(word),
  order: record({ n: number, s: word, note: word }, ["n", "s"]),
  jobs: few(record({ force: fc.boolean(), n: number })),
});

/**
 * Tests that use none of the documented exceptions but `in`. With `ours` they also use what plain CEL lacks,
 * and with `brackets` they group their operands at random.
 */
export function conditions({ ours = true, brackets = pick(true) } = {}) {
  const group = (inner) => fc.tuple(inner, brackets).map(([text, wanted]) => (wanted ? `(${text})` : text));
  const numberLiteral = ours
    ? pick("0", "1", "2", "0.5", "1e-10", "4e-10")
    : pick("0.0", "1.0", "2.0", "0.5");
  const textLiteral = pick('"a"', "'ab'", '""', '"1"');
  const order = pick("==", "!=", "<", "<=", ">", ">=");
  const depth = { maxDepth: 3, depthIdentifier: fc.createDepthIdentifier() };
  return fc.letrec((tie) => ({
    number: fc.oneof(
      depth,
      pick("n", "m", "order.n", "numbers[0]", 'order["n"]', ...(ours ? ["args.n"] : [])),
      numberLiteral,
      group(cel`${tie("number")} ${pick("-", "*", "/", ...(ours ? ["%"] : []))} ${tie("number")}`),
      // A literal says which kind of `+` is meant: in `n + n == n` nothing does.
      group(cel`${tie("number")} + ${numberLiteral}`),
      cel`-${tie("number")}`,
      group(cel`${tie("test")} ? n : ${tie("number")}`),
    ),
    text: fc.oneof(
      depth,
      pick("s", "t", "order.s", "order.note", "words[1]", 'words.join("")'),
      textLiteral,
      group(cel`${tie("text")} + ${textLiteral}`),
      cel`${tie("text")}.${pick("trim()", "upperAscii()")}`,
    ),
    test: fc.oneof(
      depth,
      fc.oneof(
        pick(
          "flag",
          "has(order.note)",
          "jobs.exists(j, j.force == true)",
          "jobs.all(j, j.force)",
          "s in words",
        ),
        pick('words == ["a"]', "numbers != [1.0, 2.0]", '{"a": true, "ab": false}[s]', 's in {"a": 1}'),
        cel`${pick("n", "order.n")} ${order} ${numberLiteral}`,
        cel`${textLiteral} ${order} ${pick("s", "order.s")}`,
      ),
      group(cel`${tie("number")} ${order} ${tie("number")}`),
      group(cel`${tie("text")} ${order} ${tie("text")}`),
      group(cel`${tie("text")} in ${pick('["a", "1"]', "words")}`),
      cel`${tie("text")}.${pick("startsWith", "endsWith", "contains")}(${tie("text")})`,
      cel`${tie("text")}.matches(${pick('"^a"', '"b$"', '"[0-9]"')})`,
      cel`numbers.${pick("all", "exists", "exists_one")}(x, x ${order} ${tie("number")})`,
      cel`words.${pick("all", "exists")}(w, w.startsWith("a") || ${tie("test")})`,
      cel`jobs.filter(j, j.force).map(j, j.n).exists(x, x > ${tie("number")})`,
      cel`cel.bind(v, ${tie("number")}, v > 1.0)`,
      cel`!${group(tie("test"))}`,
      group(cel`${tie("test")} ${pick("&&", "||")} ${tie("test")}`),
      group(cel`${tie("test")} ? ${tie("test")} : ${tie("test")}`),
    ),
  })).test;
}

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "list" : typeof value);

/** Every call that differs from this one in the type of one value, with the old value and the new. */
export function* retyped(value) {
  if (typeof value !== "object") return;
  for (const [key, was] of Object.entries(value)) {
    const put = (part) => (Array.isArray(value) ? value.with(Number(key), part) : { ...value, [key]: part });
    const lookalikes = [JSON.stringify(was), [was], { 0: was }, Object.values(was), Object.assign({}, was)];
    for (const now of [null, true, false, 0, 1, "", "a", [], {}, ...lookalikes])
      if (typeOf(now) !== typeOf(was)) yield { args: put(now), was, now };
    for (const change of retyped(was)) yield { ...change, args: put(change.args) };
  }
}
