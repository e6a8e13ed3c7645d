import fc from "fast-check";
import { expect, test } from "vitest";
import { printable, printableJson, quote } from "../../src/base/text/escape.js";

const hostile = fc.string({
  unit: fc.constantFrom("#", "[", ":", " ", "\n", "\r", "\x1b", "\x9b", "\u202e", "\u2028", "a", "😀", '"'),
});

test("printable text holds no control, no log command, and keeps its columns", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(printable(text)).not.toMatch(/[\p{Cc}\u202e\u2028]|##\[|^\s*::/u);
      expect(printable(text)).toHaveLength(text.length);
    }),
    { numRuns: 2000 },
  );
});

test("printable JSON parses to the same value", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const json = printableJson(JSON.stringify([text]));
      expect(json).not.toMatch(/[\p{Cc}\u202e\u2028]|##\[/u);
      expect(JSON.parse(json)).toEqual([text]);
    }),
    { numRuns: 2000 },
  );
});

test("ordinary text is left alone, and long values are cut", () => {
  expect(printable("naïve 👩‍💻 a::b #[x]")).toBe("naïve 👩‍💻 a::b #[x]");
  expect(quote("x".repeat(500))).toBe(`"${"x".repeat(120)}…"`);
});
