import { describe, expect, test } from "vitest";
import { parseFile } from "../../src/base/source/parse.js";
import { ALL_CASES, findings } from "../support/contracts.js";
import { applied, asLiteral, asTemplate, eslint, eslintFix, IMPORT } from "../support/eslint.js";

const said = ({ rule, id, message, help }) => `${rule ?? id} ${help ? `${message}; ${help}` : message}`;
const dataOf = (yaml) => parseFile(yaml, "a.yaml").documents[0].value;

/** The cases that say nothing about YAML itself, and so can be written in any carrier. */
const PORTABLE = ALL_CASES.filter(
  (text) =>
    !/aclint-disable/.test(text) &&
    !findings(text)
      .map(said)
      .some((one) => /^AC001|YAML 1\.1/.test(one)),
);

test.each(PORTABLE)("all four carriers give the same findings: %s", (yaml) => {
  const expected = findings(yaml).map(said).sort();
  const json = JSON.stringify(dataOf(yaml), null, 2);
  expect({
    json: findings(json, { filename: "contract.json" }).map(said).sort(),
    literal: eslint(asLiteral(dataOf(yaml)))
      .map(said)
      .sort(),
    template: eslint(asTemplate(yaml)).map(said).sort(),
  }).toEqual({ json: expected, literal: expected, template: expected });
});

test.each(ALL_CASES)("ESLint underlines a contract file where the CLI does: %s", (yaml) => {
  const place = (one) => [said(one), one.line, one.column, one.endLine, one.endColumn].join(" ");
  expect(eslint(yaml, "contract.yaml").map(place).sort()).toEqual(findings(yaml).map(place).sort());
});

describe("with any one value made dynamic", () => {
  const HOLE = "__dynamic__";
  function* variants(value) {
    if (typeof value !== "object" || value === null) return;
    for (const [key, child] of Object.entries(value)) {
      for (const variant of [HOLE, ...variants(child)]) {
        yield Array.isArray(value) ? value.with(Number(key), variant) : { ...value, [key]: variant };
      }
    }
  }

  test.each(PORTABLE)("there is no false finding: %s", (yaml) => {
    const real = findings(yaml).map(({ rule }) => rule);
    for (const data of variants(dataOf(yaml))) {
      // With no version there is no schema, and the same mistake is rightly told by another rule.
      if (data.version === HOLE && real.includes("AC000")) continue;
      const json = JSON.stringify(data);
      const literal = `${IMPORT}defineContract(${json.replace(`"${HOLE}"`, "load()")});`;
      const template = `${IMPORT}contract\`${json.replace(`"${HOLE}"`, () => "${load()}")}\`;`;
      for (const code of [literal, template]) {
        expect(
          eslint(code)
            .filter(({ id }) => id !== "AC004" && !real.includes(id))
            .map(said),
          code,
        ).toEqual([]);
      }
    }
  });
});

describe.each([
  ["a file", "contract.yaml", (yaml) => yaml],
  ["a JSON file", "contract.json", (yaml) => JSON.stringify(dataOf(yaml), null, 2)],
  ["a literal", "agent.js", (yaml) => asLiteral(dataOf(yaml))],
  ["a template", "agent.js", (yaml) => asTemplate(yaml)],
])("in %s", (_, filename, carry) => {
  const countOf = (id, code) => eslint(code, filename).filter((message) => message.id === id).length;

  test("each suggestion removes its finding", () => {
    const offers = PORTABLE.map(carry).flatMap((code) =>
      eslint(code, filename).flatMap(({ id, suggestions = [] }) =>
        suggestions.map(({ fix }) => ({ id, code, fix })),
      ),
    );
    expect(new Set(offers.map(({ id }) => id))).toEqual(
      new Set(["AC000", "AC002", "AC112", "AC210", "AC905", "AC908"]),
    );
    for (const { id, code, fix } of offers.filter((offer) => !offer.code.includes("guardrail"))) {
      expect(countOf(id, applied(code, fix)), code).toBe(countOf(id, code) - 1);
      expect(countOf("AC001", applied(code, fix))).toBe(0);
    }
  });

  test("a fix gives what the contract would be without the mistake", () => {
    const [head, tail] = ["version: 1.2\nworkflow: a\n", "domain: b\n"];
    expect(eslintFix(carry(`${head}provisional: false\n${tail}`), filename)).toBe(carry(head + tail));
    expect(eslintFix(carry(`${head}provisional: false\n`), filename)).toBe(carry(head));
  });
});
