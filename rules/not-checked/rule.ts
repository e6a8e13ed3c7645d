import { defineRule } from "../../src/check/rule.js";
import { dotted } from "../../src/base/data.js";
import { listed } from "../../src/base/text/phrases.js";
import page from "./README.md";

export default defineRule({
  id: "AC004",
  name: "not-checked",
  severity: "note",
  summary: "Part of an embedded contract is known only at run time, so some rules were skipped.",
  page,
  reads: [],

  *check(_, { written: { gaps, skipped } }) {
    for (const { path, sections } of gaps) {
      const depends = (read: string) => read === "data" || sections.some((section) => section === read);
      const ids = skipped.filter(({ reads }) => reads.some(depends)).map(({ id }) => id);
      if (ids.length === 0) continue;
      yield {
        path,
        message: `${path.length > 0 ? dotted(path) : "the contract"} is not fully known before run time, so ${listed(ids, "and")} did not run`,
        help: "write it out, or take it from a constant in this file",
      };
    }
  },
});
