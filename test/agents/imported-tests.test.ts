import { expect, test } from "vitest";
import { aiAgent } from "../support/agents.js";
import { branch, changesIn } from "../support/git.js";
import { listed } from "../support/tools.js";

const SCRIPT = aiAgent("grep: tool({})");
const PYTHON =
  "from agents import Agent, function_tool\n@function_tool\ndef grep(): ...\nAgent(name='a', tools=[grep])";

test.each([
  { "src/index.ts": 'import "./agent.test.js";', "src/agent.test.ts": SCRIPT },
  {
    "src/index.js": 'require("../tests/start")',
    "tests/start.js": 'import("./agent.js")',
    "tests/agent.js": SCRIPT,
  },
  { "main.py": "import test_agent", "test_agent.py": PYTHON },
  { "main.py": "from tests import agent", "tests/agent.py": PYTHON },
  { "app/main.py": "from . import agent_test", "app/__init__.py": "", "app/agent_test.py": PYTHON },
  ...["__snapshots__", "__image_snapshots__", "__unittests__"].map((folder) => ({
    "src/index.ts": `import "./${folder}/agent.js";`,
    [`src/${folder}/agent.ts`]: SCRIPT,
  })),
])("a file that the program imports is no test: %#", async (files) => {
  const [[importer]] = Object.entries(files);
  expect((await listed(files)).tools).toMatchObject([{ name: "grep" }]);
  expect((await listed({ ...files, [importer]: "" })).tools).toEqual([]);
});

test("to rename an agent's file as a test does not remove its tools", () => {
  const before = { "src/index.ts": 'import "./agent.js";', "src/agent.ts": SCRIPT };
  const after = {
    "src/index.ts": 'import "./agent.test.js";',
    "src/agent.ts": null,
    "src/agent.test.ts": SCRIPT,
  };
  expect(changesIn(branch(before, after))).toEqual([]);
});
