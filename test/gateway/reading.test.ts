import fc from "fast-check";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { foldKey, itemsAt, readJson, withMember } from "../../src/gateway/protocol/json.js";
import { readLines, TOO_LONG } from "../../src/gateway/stdio/lines.js";

const awkwardText = fc.string({ unit: fc.constantFrom(...'a"\\:,{}[] 1é') });
const { value: json } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    fc.oneof(awkwardText, fc.integer(), fc.boolean(), fc.double({ min: -1e15, max: 1e15, noNaN: true })),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(awkwardText, tie("value"), { maxKeys: 4 }),
  ),
}));

test("lines are the same however the bytes arrive, and a long one costs only itself", async () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom("a", "é", "😀"), maxLength: 8 }));
  await fc.assert(
    fc.asyncProperty(
      lines,
      fc.constantFrom("\n", "\r\n"),
      fc.integer({ min: 1, max: 20 }),
      async (lines, end, size) => {
        const bytes = Buffer.from(lines.map((line) => line + end).join("") + "last");
        const chunks = Array.from({ length: bytes.length }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        const read = [];
        for await (const line of readLines(Readable.from(chunks), 12))
          read.push(line === TOO_LONG ? line : String(line));
        const expected = lines
          .filter(Boolean)
          .map((line) => (Buffer.byteLength(line + end) > 13 ? TOO_LONG : line));
        expect(read).toEqual([...expected, "last"]);
      },
    ),
  );
});

test("what JSON.stringify writes is read with no doubt", () => {
  fc.assert(
    fc.property(json, (value) => {
      const text = JSON.stringify(value);
      expect(readJson(text)).toEqual({ value: JSON.parse(text) });
    }),
  );
});

test("a repeated key is found anywhere, however it is spelt", () => {
  const escaped = (key) =>
    key.replace(/./g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  fc.assert(
    fc.property(json, json, awkwardText, (before, between, key) => {
      const map = `{${JSON.stringify(key)}:${JSON.stringify(between)}, "${escaped(key)}" :1}`;
      expect(readJson(`[${JSON.stringify(before)},{"in":${map}}]`).ambiguity).toMatch(/is given twice/);
    }),
  );
});

test("a large integer is read exactly, wherever it stands", () => {
  fc.assert(
    fc.property(json, awkwardText, fc.bigInt({ min: 2n ** 53n, max: 2n ** 90n }), (other, key, big) => {
      const { value } = readJson(`[${JSON.stringify(other)},{${JSON.stringify(key)}:[0,${big},-${big}]}]`);
      expect(value[1][key]).toEqual([0, big, -big]);
    }),
  );
});

test("a large integer under a repeated key is written nowhere else", () => {
  readJson('{"a":{"__proto__":{"polluted":12345678901234567891}},"a":{}}');
  expect({}).not.toHaveProperty("polluted");
});

test.each([
  ["1000.0000000000000001", true],
  ["9007199254740993.0", true],
  ["9007199254740993e0", true],
  ["1e999", true],
  ["1e-999", true],
  ["9".repeat(400), true],
  ["0.30000000000000004", false],
  ["0.10000000000000001", false],
  ["1000.50000000000000000000", false],
  ["-1.5E+300", false],
  ["0e5", false],
])("whether a double holds %s only roughly: %s", (literal, isRounded) => {
  expect(Number.isNaN(readJson(literal, { roundedAsNaN: true }).value)).toBe(isRounded);
});

test("a double is read as itself, in the ways that programs print one", () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (double) => {
      for (const literal of [String(double), double.toExponential(), double.toPrecision(17)])
        expect(Number(readJson(literal, { roundedAsNaN: true }).value)).toBe(Number(literal));
    }),
  );
});

test("an edit changes one member and nothing else", () => {
  const keys = fc.shuffledSubarray(["first", "state", "last"]);
  fc.assert(
    fc.property(
      keys,
      json,
      fc.option(awkwardText, { nil: undefined }),
      fc.constantFrom("", " "),
      (keys, other, state, gap) => {
        const members = keys.map((key) => `${gap}"${key}"${gap}:${gap}${JSON.stringify(other)}${gap}`);
        const text = `{"id":12345678901234567891,"params":{${members.join()}}}`;
        const { id, params } = readJson(text).value;
        expect(readJson(withMember(text, ["params", "state"], state))).toEqual({
          value: { id, params: { ...params, state } },
        });
      },
    ),
  );
});

test("a list's items are taken and replaced as they are written", () => {
  const { items, withItems } = itemsAt('{"a":[ 1.0 , {"b":[2]} ],"c":1e2}', ["a"]);
  expect([items, withItems(items.slice(1))]).toEqual([["1.0", '{"b":[2]}'], '{"a":[{"b":[2]}],"c":1e2}']);
});

test("keys fold as lenient parsers fold them", () => {
  const spellings = [
    "TASKID",
    "ta\u017f\u212aId",
    "task\u0130d",
    "task\u0131d",
    "task_id",
    "task-id",
    "taskId\0x",
  ];
  expect(new Set(spellings.map(foldKey))).toEqual(new Set([foldKey("taskId")]));
  expect(foldKey("_meta")).not.toBe(foldKey("meta"));
});
