import { wildcards } from "../../src/contract/declarations.js";
import { defineRule } from "../../src/check/rule.js";
import { quote } from "../../src/base/text/escape.js";
import page from "./README.md";

export default defineRule({
  id: "AC110",
  name: "wildcard-permission",
  severity: "error",
  summary: "A permission asks for everything.",
  page,
  reads: ["permissions"],

  *check({ permissions }) {
    for (const { value, path } of wildcards(permissions)) {
      yield {
        path,
        item: value,
        message: `the permission ${quote(value)} is a wildcard, which sets no limit`,
        help: "list each resource and action; the enforcer refuses to load a wildcard",
      };
    }
  },
});
