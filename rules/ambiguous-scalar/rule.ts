import { defineRule, type Problem } from "../../src/check/rule.js";
import { describe } from "../../src/base/schema/violations.js";
import { walk } from "../../src/base/source/locate.js";
import { isExtension, pointer } from "../../src/base/data.js";
import { quote } from "../../src/base/text/escape.js";
import page from "./README.md";

export default defineRule({
  id: "AC003",
  name: "ambiguous-scalar",
  severity: "warning",
  summary: "YAML 1.1 and YAML 1.2 read an unquoted value differently.",
  page,
  reads: [],

  check(_, { written: { root, violations } }) {
    const reported = new Set(violations.map(({ path }) => pointer(path)));
    const problems: Problem[] = [];
    walk(
      root,
      ({ value, otherReading }, path) => {
        if (!otherReading || reported.has(pointer(path))) return;
        const set = value as string | number | boolean;
        problems.push({
          path: [...path],
          message: `this is ${describe(value)} in YAML 1.1, which aclint follows, but ${describe(otherReading.value)} in YAML 1.2`,
          help: `write ${typeof set === "string" ? quote(set) : `${String(set)}, or quote it if it is text`}`,
          fix: { path: [...path], set },
        });
      },
      isExtension,
    );
    return problems;
  },
});
