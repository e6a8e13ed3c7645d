import { expect, test } from "vitest";
import { reasonOf } from "../../src/base/text/phrases.js";

const refused = new Error("connect ECONNREFUSED ::1:8402");

test.each([
  ["a file error", new Error("ENOENT: no such file or directory, open 'x'"), "no such file or directory"],
  ["a host with several addresses", new AggregateError([refused, new Error("other")]), refused.message],
  ["several errors with a message", new AggregateError([refused], "all failed"), "all failed"],
  ["something that is no error", 42, "42"],
])("the reason of %s", (_, thrown, reason) => expect(reasonOf(thrown)).toBe(reason));
