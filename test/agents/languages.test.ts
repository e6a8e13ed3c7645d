import { expect, test } from "vitest";
import { inventoryOf, testCasesIn } from "./cases.js";

testCasesIn(new URL("languages.cases.md", import.meta.url));

test("source in UTF-16 is unread, if it may declare a tool", async () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const { open } = await inventoryOf({
    "A.cs": utf16("[McpServerTool] void A() {}"),
    "B.cs": utf16("class B {}"),
  });
  expect(open).toMatchObject([{ file: expect.stringContaining("A.cs"), isUnread: true }]);
});
