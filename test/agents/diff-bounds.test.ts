import { expect, test } from "vitest";
import { aiAgent } from "../support/agents.js";
import { changes } from "./changes.js";

const zod = (type, name = "refund", more = "") => ({
  "a.ts": `import { z } from "zod";
${aiAgent(`${name}: tool({ inputSchema: z.object({ value: ${type}, ${more} }), execute: run })`)}`,
});

const python = (type) => ({
  "a.py": `from typing import Annotated, Literal
from fastmcp import FastMCP
from pydantic import Field
app = FastMCP("shop")

@app.tool
def refund(value: ${type}): ...`,
});

const schema = (value) => ({
  "a.ts": `const tools = [{ name: "refund", input_schema: { type: "object", properties: { value: ${value} } } }];
export const ask = (client) => client.messages.create({ model: "m", tools });`,
});

const told = (direction, how) => [`${direction}: the parameter "value" of the tool "refund" ${how}`];

const GONE = (bound) => [`no longer has its ${bound}`, `has a new ${bound}`];
const HIGHER = ["has a higher maximum", "has a lower maximum"];
const MORE = ["takes a new value", "takes fewer values"];

test.each([
  ["z.number().max(100)", "z.number()", zod, GONE("maximum")],
  ["z.number().max(100)", "z.number().max(1000)", zod, HIGHER],
  ["z.number().min(1)", "z.number().min(0)", zod, ["has a lower minimum", "has a higher minimum"]],
  ["z.string().regex(/^A/)", "z.string()", zod, GONE("pattern")],
  ['z.enum(["a"])', 'z.enum(["a", "b"])', zod, MORE],
  ['z.enum(["a", "b"])', "z.string()", zod, GONE("enum")],
  ["Annotated[int, Field(le=100)]", "int", python, GONE("maximum")],
  ["int = Field(le=100)", "int = Field(le=1000)", python, HIGHER],
  ['Literal["a"]', 'Literal["a", "b"]', python, MORE],
  ['{ type: "number", maximum: 100 }', '{ type: "number", maximum: 1000 }', schema, HIGHER],
  ['{ type: "string", pattern: "^A" }', '{ type: "string" }', schema, GONE("pattern")],
  ['{ enum: ["a"] }', '{ enum: ["a", "b"] }', schema, MORE],
])("%s becoming %s widens, and the reverse narrows", async (tight, loose, files, [wider, narrower]) => {
  expect(await changes(files(tight), files(loose))).toEqual(told("widens", wider));
  expect(await changes(files(loose), files(tight))).toEqual(told("narrows", narrower));
});

test("another pattern is unclear", async () => {
  expect(await changes(zod("z.string().regex(/^A/)"), zod("z.string().regex(/.*/)"))).toEqual(
    told("unclear", "has another pattern"),
  );
});

test.each([
  ["a read loses a bound", zod("z.number().max(9)", "getOrder"), zod("z.number()", "getOrder")],
  ["a parameter is new", zod("z.number().max(9)"), zod("z.number().max(9)", "refund", "note: z.string()")],
  ["a parameter is described", zod("z.number().max(9)"), zod('z.number().max(9).describe("Euros")')],
  ["choices are reordered", zod('z.enum(["a", "b"])'), zod('z.enum(["b", "a"])')],
  [
    "a bound moves to a constant",
    zod("z.number().max(9)"),
    { "a.ts": `const MOST = 9;\n${zod("z.number().max(MOST)")["a.ts"]}` },
  ],
])("it is no change when %s", async (_, before, after) => {
  expect(await changes(before, after)).toEqual([]);
});
