import fc from "fast-check";
import { expect, test } from "vitest";
import { Policy } from "../../src/contract/policy.js";
import { read } from "../../src/contract/read.js";
import { diffContracts } from "../../src/hosts/library/index.js";

const pick = fc.constantFrom;
const few = (item) => fc.array(item, { maxLength: 3 });
const some = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const [resource, action] = [pick("bank", "git", "Git.Hub"), pick("pay", "merge")];

const SECTIONS = {
  provisional: fc.boolean(),
  permissions: few(
    fc.oneof(pick("bank:pay", "git:merge"), some({ resource, actions: few(action) }, "resource")),
  ),
  side_effects: few(
    fc.oneof(
      pick("pay", "bank:pay", "git.merge"),
      some(
        { type: action, resource, irreversible: fc.boolean(), description: pick("may erase", "safe") },
        "type",
      ),
    ),
  ),
  approvals: few(
    some(
      {
        action: pick("pay", "merge", "bank", "git", "git:hub", "bank:pay"),
        required: pick(true, true, false),
        approver: pick("lead", "cfo"),
        condition: pick(
          "a > 1",
          "a >= 1",
          "a > 3",
          "a < 2",
          "b > 1",
          "a > 1 && b > 1",
          "when it matters",
          "false",
        ),
      },
      "action",
    ),
  ),
  constraints: few(
    some(
      {
        type: pick("n", "m"),
        maximum: pick(1, 3),
        minimum: pick(0, 2),
        allowed: fc.subarray(["x", "y"]),
        unit: pick("s", "h"),
      },
      "type",
    ),
  ),
};
const RANKS = { DENIED: 0, PENDING: 1, ALLOWED: 2 };
const NAMES = [
  "pay",
  "merge",
  "bank",
  ...["bank", "git", "git:hub"].flatMap((name) => [`${name}:pay`, `${name}:merge`]),
];
const DETAILS = [
  ...[undefined, 0, 1, 2, 3, 4].flatMap((a) => [undefined, 0, 2].map((b) => ({ args: { a, b } }))),
  ...["n", "m"].flatMap((type) =>
    [-1, 0, 1, 2, 3, 4, "x", "y", "z"].map((value) => ({ measures: { [type]: value } })),
  ),
];
const REQUESTS = NAMES.flatMap((name) =>
  ["permission", "side_effect"].flatMap((type) =>
    DETAILS.map((details) => ({ action: name, type, ...details })),
  ),
);

/** A contract, and the same with one section replaced, shortened or added to: most real changes are small. */
const pairs = fc
  .tuple(some(SECTIONS, ...Object.keys(SECTIONS)), pick(...Object.keys(SECTIONS)))
  .chain(([sections, key]) => {
    const before = { version: 1.2, workflow: "a", ...sections };
    const edits =
      key === "provisional"
        ? []
        : [fc.subarray(before[key]), SECTIONS[key].map((more) => [...before[key], ...more])];
    return fc.oneof(SECTIONS[key], ...edits).map((section) => [before, { ...before, [key]: section }]);
  });

test("when nothing is reported as widened or unclear, no request gains anything", () => {
  let narrowedOnly = 0;
  fc.assert(
    fc.property(pairs, ([before, after]) => {
      const { changes } = diffContracts(before, after);
      if (changes.some(({ direction }) => direction !== "narrows")) return;
      if (changes.length > 0) narrowedOnly++;
      const [was, now] = [before, after].map(
        (data) => new Policy(read(data), data.provisional ? "draft" : "full"),
      );
      const gain = REQUESTS.find(
        (request) => RANKS[now.decide(request).decision] > RANKS[was.decide(request).decision],
      );
      expect(gain).toBeUndefined();
    }),
    { numRuns: 1000 },
  );
  expect(narrowedOnly).toBeGreaterThan(100);
});

test("every witness is a request whose answer moved the way that its change says", () => {
  fc.assert(
    fc.property(pairs, ([before, after]) => {
      const [was, now] = [before, after].map((data) => new Policy(read(data)));
      for (const { direction, witness } of diffContracts(before, after).changes.filter(
        (change) => change.witness,
      )) {
        const moved = RANKS[now.decide(witness).decision] - RANKS[was.decide(witness).decision];
        expect(Math.sign(moved)).toBe(direction === "widens" ? 1 : -1);
      }
    }),
    { numRuns: 500 },
  );
});
