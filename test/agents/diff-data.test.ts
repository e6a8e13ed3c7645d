import { describe, expect, test } from "vitest";
import { changes } from "./changes.js";

const script = (load) => `import { readFileSync } from "node:fs";
import { Agent } from "@openai/agents";
import { parse } from "yaml";
${load}
new Agent({ name: "desk", tools: [], instructions: config.prompt, toolUseBehavior: config.mode });`;

const python = (load) => `import json, yaml
from agents import Agent
${load}
Agent(name="desk", tools=[], instructions=config["prompt"], tool_use_behavior=config["mode"])`;

const asJson = (data) => ({ "config.json": JSON.stringify(data) });
const asYaml = (data) => ({
  "config.yaml": Object.entries(data)
    .map(([key, value]) => `${key}: ${value}\n`)
    .join(""),
});

describe.each([
  ["imported JSON", { "a.ts": script('import config from "./config.json";') }, asJson],
  [
    "JSON that JavaScript reads",
    { "a.ts": script('const config = JSON.parse(readFileSync("config.json", "utf8"));') },
    asJson,
  ],
  [
    "YAML that JavaScript reads",
    { "a.ts": script('const config = parse(readFileSync("config.yaml", "utf8"));') },
    asYaml,
  ],
  ["JSON that Python reads", { "a.py": python('config = json.load(open("config.json"))') }, asJson],
  [
    "YAML that Python reads",
    { "a.py": python('with open("config.yaml") as file:\n    config = yaml.safe_load(file)') },
    asYaml,
  ],
])("an option that is fed from %s", (_, code, file) => {
  const data = { mode: "stop_on_first_tool", prompt: "Be brief." };
  const before = { ...code, ...file(data) };

  test("is unclear when its value changes, and the value is not shown", async () => {
    expect(await changes(before, file({ ...data, mode: "run_llm_again" }))).toEqual([
      expect.stringMatching(
        /^unclear: the agent "desk" has a change in the option "?tool_?use_?behavior"?$/i,
      ),
    ]);
  });

  test("is no change when the file is reordered, or only its prompt changes", async () => {
    expect(await changes(before, file({ prompt: data.prompt, mode: data.mode }))).toEqual([]);
    expect(await changes(before, file({ ...data, prompt: "Be kind." }))).toEqual([]);
  });
});

test.each([
  [{ environment: { SAFE: "1" } }, { environment: { SAFE: "0" }, env: { SAFE: "1" } }],
  [{ http_headers: { Safe: "1" } }, { http_headers: { Safe: "0" }, headers: { Safe: "1" } }],
  [{ transport: { args: ["a"] } }, { transport: { args: ["b"] }, args: ["a"] }],
  [{ args: ["a"] }, { args: ["b"], command: { path: "db", args: ["a"] } }],
])("a server's old setting in another spelling does not hide its new one: %j", async (before, after) => {
  const file = (settings) => ({
    ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "db", ...settings } } }),
  });
  expect(await changes(file(before), file(after))).toContainEqual(
    expect.stringMatching(/^unclear: .*"other /),
  );
});
