import { expect, test } from "vitest";
import { json, toolList } from "../support/tools.js";
import { inventoryOf, linesOf } from "./cases.js";

test("each key of an MCP entry is an option", async () => {
  const { tools } = await inventoryOf({ "a.json": toolList({ name: "a", description: "Peek", _meta: {} }) });
  expect([...tools[0].options.keys()]).toEqual(["name", "description", "_meta", "inputSchema"]);
  expect(tools[0].options.get("description").value).toBe('"Peek"');
});

test.each([
  [{ x: { type: "function", function: { name: "a" } } }, ["a"]],
  [{ tools: { x: { name: "a", inputSchema: {} } } }, ["a"]],
  [{ x: { type: "function", name: "transfer", inputs: [] } }, []],
])("the map %j gives %j", async (map, names) => {
  expect(linesOf(await inventoryOf({ "a.json": json(map) }))).toEqual(names);
});
