import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonicalJson } from "../../src/signing/canonical-json.js";
import { frameEnvelope, scanFrames } from "../../src/beacon/frames.js";
import { createGuard } from "../../src/beacon/guard.js";
import { readJson } from "../../src/signing/json-reader.js";

const rewrite = (text) => canonicalJson(readJson(text).value);
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const anyText = fc.string({
  unit: fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit)),
});
const jsonValue = fc.jsonValue({ stringUnit: "binary" });
const TOKENS = [
  ...'{}[]":,\\ \n\t-+.0159eE',
  "\\u00e9",
  "true",
  "null",
  '"kind"',
  '"sig"',
  '"text"',
  "[BEACON v2]\n",
];
const nearlyJson = fc.string({ unit: fc.constantFrom(...TOKENS), maxLength: 30 });

describe("canonical JSON", () => {
  test.for([
    ["[5.0, 5, -0, -0.0, 0e0, 1E2, 1.50]", "[5.0,5,0,-0.0,0.0,100.0,1.5]"],
    ["[0.0001, 0.00001, 1e-7, 5e-324, 1e-999]", "[0.0001,1e-05,1e-07,5e-324,0.0]"],
    ["[9999999999999998.0, 1e16, 15e15, 1e100]", "[9999999999999998.0,1e+16,1.5e+16,1e+100]"],
    ["[9007199254740993, -100000000000000000000000]", "[9007199254740993,-100000000000000000000000]"],
    ["[NaN, Infinity, -Infinity, 1e999]", "[NaN,Infinity,-Infinity,Infinity]"],
    ['["é\u007f\\/🦀\\ud800\\u001F\\t"]', '["\\u00e9\\u007f/\\ud83e\\udd80\\ud800\\u001f\\t"]'],
    ['{"🦀":0, "\uffff":0, "2":0, "10":0, "":0}', '{"":0,"10":0,"2":0,"\\uffff":0,"\\ud83e\\udd80":0}'],
    ['{"a":1.0, "a":1, "b":2, "b":2.0, "c":[3.0], "d":3}', '{"a":1,"b":2.0,"c":[3.0],"d":3}'],
    ['{"__proto__":{"admin":true}}', '{"__proto__":{"admin":true}}'],
  ])("writes %s as Python does", ([text, canonical]) => expect(rewrite(text)).toBe(canonical));

  test("reads plain data: __proto__ is a key, and a big integer a bigint", () => {
    const { value } = readJson('{"__proto__":{"admin":true},"n":9007199254740993,"f":5.0}');
    expect([value.admin, value.n, value.f]).toEqual([undefined, 9007199254740993n, 5]);
  });

  test("a member changed after reading is written by its new value", () => {
    expect(canonicalJson(Object.assign(readJson('{"a":5.0}').value, { a: 6 }))).toBe('{"a":6}');
  });

  test("nests 100 levels and no more", () => {
    expect(rewrite(nested(100))).toBe(nested(100));
    expect(readJson(nested(101)).fault).toBe("depth");
    expect(() => canonicalJson(JSON.parse(nested(101)))).toThrow("100 levels");
  });

  test("refuses to write what would be lost", () => {
    for (const value of [new Map([[1, 2]]), () => 1, Symbol(), [undefined], new Array(1), /x/]) {
      expect(() => canonicalJson({ value })).toThrow(TypeError);
    }
    expect(canonicalJson({ gone: undefined, at: new Date(0) })).toBe('{"at":"1970-01-01T00:00:00.000Z"}');
  });

  test("round-trips any value as ASCII, however JSON.stringify laid it out", () => {
    fc.assert(
      fc.property(jsonValue, anyText, (item, text) => {
        const value = { [text]: [item, text] };
        const canonical = canonicalJson(value);
        expect(canonical).toMatch(/^[ -~]+$/);
        expect(JSON.parse(canonical)).toEqual(JSON.parse(JSON.stringify(value)));
        expect([rewrite(canonical), rewrite(JSON.stringify(value, null, 2))]).toEqual([canonical, canonical]);
      }),
      { numRuns: 500 },
    );
  });

  test("round-trips any float as a float, and any integer exactly", () => {
    fc.assert(
      fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.bigInt(), (float, integer) => {
        const [written, digits] = rewrite(`[${float.toExponential(20)},${integer}]`)
          .slice(1, -1)
          .split(",");
        expect(written).toMatch(/[.e]/);
        expect([Number(written), digits]).toEqual([float + 0, String(integer)]);
      }),
      { numRuns: 500 },
    );
  });

  test("accepts exactly the texts that JSON.parse accepts", () => {
    const parses = (text) => {
      try {
        return JSON.parse(text) !== undefined;
      } catch {
        return false;
      }
    };
    const spliced = fc.tuple(fc.json(), fc.nat(), fc.constantFrom("", ...TOKENS)).map(([json, at, token]) => {
      const cut = at % json.length;
      return json.slice(0, cut) + token + json.slice(cut + 1);
    });
    fc.assert(
      fc.property(fc.oneof(nearlyJson, spliced), (text) => "value" in readJson(text) === parses(text)),
      { numRuns: 5000 },
    );
  });
});

describe("frames", () => {
  test("round-trip among any other text, even when they quote a frame", () => {
    const envelope = fc.record({
      kind: anyText,
      text: fc.constant(frameEnvelope({ kind: "inner" })),
      data: jsonValue,
    });
    fc.assert(
      fc.property(fc.array(fc.tuple(anyText, envelope)), anyText, (parts, tail) => {
        const text = parts.map(([prose, fields]) => prose + frameEnvelope(fields)).join("") + tail;
        expect(scanFrames(text).map(canonicalJson)).toEqual(parts.map(([, fields]) => canonicalJson(fields)));
      }),
    );
  });

  test("survive CRLF and a code fence, and a broken one hides no other", () => {
    const text =
      '[BEACON v2]\n{"kind":"open\n[BEACON v2]\nnothing\n[BEACON v1] \r\n```json\r\n{\r\n"kind":"a"}\r\n```';
    expect(scanFrames(text)).toEqual([{ kind: "a" }]);
  });

  test("at most 100 are read", () => expect(scanFrames(frameEnvelope({}).repeat(101))).toHaveLength(100));
});

test("nothing is thrown past the guard, and no generated signature is accepted", async () => {
  const guard = createGuard({ requireSignature: true });
  const fields = ["kind", "text", "sig", "pubkey", "agent_id", "nonce", "ts", "v", "toString"];
  const hex = fc
    .constantFrom(32, 64)
    .chain((length) => fc.uint8Array({ minLength: length, maxLength: length }));
  const field = fc.oneof(
    jsonValue,
    hex.map((bytes) => Buffer.from(bytes).toString("hex")),
  );
  const envelope = fc.dictionary(fc.constantFrom(...fields), field, { minKeys: 4 });
  const json = fc
    .oneof(envelope, fc.array(fc.oneof(envelope, jsonValue)))
    .map((value) => JSON.stringify(value));
  await fc.assert(
    fc.asyncProperty(fc.oneof(anyText, nearlyJson, json, envelope.map(frameEnvelope)), async (text) => {
      for (const reply of [await guard.receive(text), await guard.receiveText(text)]) {
        expect(reply).toMatchObject({ status: 400, accepted: [] });
      }
    }),
    { numRuns: 500 },
  );
});

describe("linear time", () => {
  // Far above the guard's own limit: a million repeats, so quadratic work would be a million million steps.
  const REPEATS = 1_000_000;

  test.for(["[BEACON v2]\n{", '[BEACON v2]\n{"a":"', "[BEACON v2]\n", "[BEACON v2] ", "[BEACON v2"])(
    "the scanner passes over a million of %j",
    (piece) =>
      expect(scanFrames(`${piece.repeat(REPEATS)}\n${frameEnvelope({ kind: "last" })}`)).toEqual([
        { kind: "last" },
      ]),
  );

  test("the scanner ends on a long run of any generated piece", () => {
    fc.assert(
      fc.property(nearlyJson, (piece) => {
        const run = `[BEACON v2]\n{${piece}`.repeat(REPEATS / 5);
        expect(scanFrames(`${frameEnvelope({ kind: "first" })}${run}`)[0]).toEqual({ kind: "first" });
      }),
      { numRuns: 8 },
    );
  });

  test.for([
    ["escapes", () => `["${"\\u00e9\\n".repeat(REPEATS)}"]`],
    ["floats", () => `[${"1.0,".repeat(REPEATS)}1]`],
    ["digits of one integer", () => `[${"1234567890".repeat(REPEATS)}]`],
    ["keys", () => `{${Array.from({ length: REPEATS / 4 }, (_, index) => `"k${REPEATS + index}":0`)}}`],
  ])("the codec round-trips a vast number of %s", ([, make]) => {
    const text = make();
    expect(rewrite(text) === text).toBe(true);
  });
});
