/** Programs of several files whose tools are known, since each is made from a name that the generator chose. */
import fc from "fast-check";

/**
 * A `maker` makes a tool from a name, and each `link` passes a name on to the `NEXT` function. A `start` feeds it the
 * `NAMES`. `BUSY` is work that shows nothing.
 */
const TYPESCRIPT = {
  extension: "ts",
  import: (name, module) => `import { ${name} } from "./${module}.js";`,
  busy: (turns) => `for (const a of [${turns}]) for (const b of [${turns}]) String(a + b);`,
  names: "export const SELF = [NAMES];",
  makers: {
    factory: `import { tool } from "@openai/agents";
export function SELF(name) { BUSY return tool({ name, execute: () => name }); }`,
    server: `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
const SELF_app = new McpServer({ name: "SELF" });
export function SELF(name) { BUSY return SELF_app.registerTool(name, {}, () => name); }`,
    class: `import { StructuredTool } from "@langchain/core/tools";
class SELF_kind extends StructuredTool {
  constructor(name) { super(); BUSY this.name = name; }
  _call() {}
}
export const SELF = (name) => new SELF_kind(name);`,
    schema: `export function SELF(name) {
  BUSY return { type: "function", function: { name, description: "Looks it up", parameters: {} } };
}`,
  },
  links: {
    call: "export function SELF(name) { BUSY return NEXT(name); }",
    alias: "export const SELF = NEXT;",
    closure:
      "const SELF_of = (next) => (name) => { BUSY return next(name); };\nexport const SELF = SELF_of(NEXT);",
    object: `const SELF_by = { go({ name }) { BUSY return NEXT(name); } };
export const SELF = (name) => SELF_by.go({ name });`,
    method: `class SELF_kind {
  constructor(name) { this.key = name; }
  go() { BUSY return NEXT(this.key); }
}
export const SELF = (name) => new SELF_kind(name).go();`,
    branch: "export function SELF(name) { BUSY if (process.env.SELF) return NEXT(name); }",
  },
  starts: {
    map: "export const SELF = () => LIST.map((name) => NEXT(name));",
    loop: `export function SELF() {
  const made = [];
  for (const name of LIST) { BUSY made.push(NEXT(name)); }
  return made;
}`,
    module: "BUSY\nconst SELF_made = [CALLS];\nexport const SELF = () => SELF_made;",
    method: `class SELF_kind { all() { BUSY return [CALLS]; } }
export const SELF = () => new SELF_kind().all();`,
  },
  agent: (starts) => `import { Agent } from "@openai/agents";
export const desk = new Agent({ name: "desk", tools: [${starts.map((start) => `...${start}()`)}] });`,
};

const PYTHON = {
  extension: "py",
  import: (name, module) => `from ${module} import ${name}`,
  busy: (turns) => `[str(a + b) for a in [${turns}] for b in [${turns}]]`,
  names: "SELF = [NAMES]",
  makers: {
    factory: `from agents import function_tool
def SELF(name):
    BUSY
    @function_tool(name_override=name)
    def look(key): pass
    return look`,
    server: `from fastmcp import FastMCP
SELF_app = FastMCP("SELF")
def SELF(name):
    BUSY
    return SELF_app.tool(name=name)(lambda key: key)`,
    class: `from langchain_core.tools import BaseTool
class SELF_kind(BaseTool):
    def __init__(self, name):
        BUSY
        self.name = name
    def _run(self): pass
def SELF(name): return SELF_kind(name)`,
    schema: `def SELF(name):
    BUSY
    return {"type": "function", "function": {"name": name, "description": "Looks it up", "parameters": {}}}`,
  },
  links: {
    call: "def SELF(name):\n    BUSY\n    return NEXT(name)",
    alias: "SELF = NEXT",
    closure: "def SELF_of(then):\n    BUSY\n    return lambda name: then(name)\nSELF = SELF_of(NEXT)",
    keywords: `def SELF_by(**given):
    BUSY
    return NEXT(given["key"])
def SELF(name): return SELF_by(key=name)`,
    method: `class SELF_kind:
    def __init__(self, name): self.key = name
    def go(self):
        BUSY
        return NEXT(self.key)
def SELF(name): return SELF_kind(name).go()`,
    branch: 'import os\ndef SELF(name):\n    BUSY\n    if os.getenv("SELF"): return NEXT(name)',
  },
  starts: {
    map: "def SELF(): return [NEXT(name) for name in LIST]",
    loop: `def SELF():
    made = []
    for name in LIST:
        BUSY
        made.append(NEXT(name))
    return made`,
    module: "BUSY\nSELF_made = [CALLS]\ndef SELF(): return SELF_made",
    method: `class SELF_kind:
    def all(self):
        BUSY
        return [CALLS]
def SELF(): return SELF_kind().all()`,
  },
  agent: (starts) => `from agents import Agent
desk = Agent(name="desk", tools=[${starts.map((start) => `*${start}()`)}])`,
};

export const LANGUAGES = { TypeScript: TYPESCRIPT, Python: PYTHON };

/** `isApart` begins a new file. One that `saysTools` is searched even if nothing imports it. */
const pieceOf = (kinds) =>
  fc.record({
    kind: fc.constantFrom(...Object.keys(kinds)),
    turns: fc.constantFrom(0, 0, 0, 3, 30),
    isApart: fc.boolean(),
    saysTools: fc.boolean(),
  });

/** Some chains, each from a list of names to a maker. A chain that `isGiven` ends in the agent's list. */
export const plansIn = ({ makers, links, starts }) =>
  fc.array(
    fc.record({
      count: fc.constantFrom(1, 2, 5, 15),
      maker: pieceOf(makers),
      links: fc.oneof(
        { weight: 4, arbitrary: fc.array(pieceOf(links), { maxLength: 4 }) },
        fc.array(pieceOf(links), { maxLength: 30, size: "max" }),
      ),
      start: pieceOf(starts),
      isListApart: fc.boolean(),
      isGiven: fc.boolean(),
    }),
    { minLength: 1, maxLength: 3 },
  );

/** Files are read in the order of their names, so each begins with a rank. */
export const orders = fc.array(fc.nat(9), { minLength: 1, maxLength: 12 });

/** The files of a plan, and each of its tools with the files that have a part in it. */
export function programOf(language, plan, ranks) {
  const [files, homes] = [new Map(), new Map()];
  const newModule = () => `m${ranks[files.size % ranks.length]}_${files.size}`;
  const pathOf = (module) => `${module}.${language.extension}`;
  function add(module, name, text, uses = []) {
    const imports = uses.filter((used) => homes.get(used) !== module);
    const lines = [...imports.map((used) => language.import(used, homes.get(used))), text];
    files.set(module, `${files.get(module) ?? ""}${lines.join("\n")}\n`);
    homes.set(name, module);
    return module;
  }

  const chains = plan.map(({ count, maker, links, start, isListApart, isGiven }, chain) => {
    const names = Array.from({ length: count }, (_, index) => `get_${chain}_${index}`);
    const quoted = names.map((name) => `"${name}"`);
    const pieces = [
      [language.makers, maker],
      ...links.map((link) => [language.links, link]),
      [language.starts, start],
    ];
    const [LIST, modules] = [`keys${chain}`, []];
    const list = language.names.replace("SELF", LIST).replace("NAMES", quoted.join(", "));
    let [module, NEXT] = [];
    for (const [index, [kinds, { kind, turns, isApart, saysTools }]] of pieces.entries()) {
      const SELF = `step${chain}_${index}`;
      const usesList = kinds[kind].includes("LIST");
      if (usesList) modules.push(add(isListApart ? newModule() : module, LIST, list));
      if (!module || isApart) module = newModule();
      const BUSY = turns > 0 ? language.busy([...Array(turns).keys()]) : "";
      const words = { SELF, NEXT, LIST, BUSY, CALLS: quoted.map((name) => `${NEXT}(${name})`).join(", ") };
      const text = kinds[kind].replace(/SELF|NEXT|LIST|BUSY|CALLS/g, (word) => words[word]);
      const uses = [NEXT, usesList && LIST].filter(Boolean);
      modules.push(add(module, SELF, saysTools ? `${text}\n"tools";` : text, uses));
      NEXT = SELF;
    }
    // A bare schema only has the shape of a tool, until an agent gets it.
    return { names, modules, isGiven: isGiven || maker.kind === "schema", start: NEXT };
  });

  const given = chains.filter(({ isGiven }) => isGiven).map(({ start }) => start);
  const main = add(newModule(), "desk", language.agent(given), given);
  return {
    files: Object.fromEntries(Array.from(files, ([module, text]) => [pathOf(module), text])),
    tools: chains.flatMap(({ names, modules, isGiven }) =>
      names.map((name) => ({ name, involved: [...modules, ...(isGiven ? [main] : [])].map(pathOf) })),
    ),
  };
}

/** A file's name without its rank. */
export const unranked = (file) => file.replace(/^m\d_/, "");
