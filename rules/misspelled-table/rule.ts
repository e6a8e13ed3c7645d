import { isExtension } from "../../src/base/data.js";
import { quote } from "../../src/base/text/escape.js";
import { didYouMean, typos } from "../../src/base/text/nearest.js";
import { defineRule } from "../../src/check/rule.js";
import { asMap } from "../../src/contract/fields.js";
import { TABLE_KEY } from "../../src/contract/model.js";
import page from "./README.md";

const CONSEQUENCE = "so no tool is bound or checked by it";

export default defineRule({
  id: "AC908",
  name: "misspelled-table",
  severity: "warning",
  summary: "A key is nearly `x-aclint`, or that key is not at the top level.",
  page,
  reads: [],

  *check(_, { written: { root } }) {
    const data = asMap(root.value);
    for (const [key, value] of Object.entries(data)) {
      if (key === TABLE_KEY) continue;
      if (typos(key, TABLE_KEY) <= 1) {
        yield {
          path: [key],
          at: "key",
          message: `${quote(key)} is not read as the tool table, ${CONSEQUENCE}`,
          help: didYouMean(TABLE_KEY),
          suggestion: TABLE_KEY in data ? undefined : { path: [key], renameTo: TABLE_KEY },
        };
      } else if (TABLE_KEY in asMap(value) && !isExtension(key)) {
        yield {
          path: [key, TABLE_KEY],
          at: "key",
          message: `the tool table is not read under ${quote(key)}, ${CONSEQUENCE}`,
          help: "move it to the top level",
        };
      }
    }
  },
});
