import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FRAMEWORKS } from "../../src/agents/code/frameworks/index.js";
import { isHarmless, isModel, keysIn, plainKey } from "../../src/agents/harmless.js";
import { TEMPLATES } from "../support/framework-templates.js";
import { compared, found, shown } from "../support/memory.js";
import { ROOT } from "../support/project.js";
import { settings, workflow } from "../support/tools.js";

const RUNS = { numRuns: 20 };
const TOOLS = ["get_order", "get_invoice"];

const SORTED = keysIn(FRAMEWORKS.flatMap(({ options = {} }) => Object.values(options)).join(" "));

/** The real names are not filtered, so that calling one of them harmless fails here. */
const optionName = fc.oneof(
  fc.constantFrom("max_turns", "input_guardrails", "tool_choice", "allowed_domains", "sandbox", "run_as"),
  fc
    .stringMatching(/^[a-z]{3,7}(_[a-z]|[A-Z])[a-z]{2,6}$/)
    .filter((name) => !isHarmless(name) && !isModel(name) && !SORTED.has(plainKey(name))),
);

const word = fc.stringMatching(/^q[a-z]{1,5}$/);
const scalar = fc.oneof(fc.boolean(), fc.nat(1000), fc.stringMatching(/^[\w /*.-]{0,12}$/));
const entriesOf = (value, minLength = 0) =>
  fc.uniqueArray(fc.tuple(optionName, value), {
    minLength,
    maxLength: 3,
    selector: ([name]) => plainKey(name),
  });
const containersOf = (item) => [
  fc.record({ list: fc.uniqueArray(item, { maxLength: 3, selector: identityOf }) }),
  fc.record({ entries: entriesOf(item) }),
];
const data = fc.oneof(scalar, ...containersOf(fc.oneof(scalar, ...containersOf(scalar))));
const fromRunTime = fc.oneof(
  fc.record({ variable: word }),
  fc.record({ member: word }),
  fc.record({ callee: word, argument: scalar }),
  fc.record({ returns: word }),
);
const anyValue = fc.oneof(scalar, data, fromRunTime, ...containersOf(fc.oneof(scalar, fromRunTime)));

/** Equal for values that differ only in their order. */
function identityOf(value) {
  const items = value.list?.map(identityOf) ?? value.entries?.map(([key, item]) => key + identityOf(item));
  return items ? `${Object.keys(value)}(${items.sort()})` : JSON.stringify(value);
}

/** The options of one call, before and after one of them is added, dropped or changed. */
const editOf = (value) =>
  fc
    .tuple(entriesOf(value, 1), value, fc.constantFrom("add", "drop", "change"))
    .filter(([[[, old]], other]) => identityOf(old) !== identityOf(other))
    .map(([options, other, edit]) => {
      const [[name], ...rest] = options;
      if (edit === "add") return [rest, options];
      return [options, edit === "drop" ? rest : [[name, other], ...rest]];
    });

const LANGUAGES = {
  TypeScript: {
    extension: "ts",
    header: 'import * as backend from "backend";',
    scalar: JSON.stringify,
    variable: (name) => `process.env.${name}`,
    returns: (name) => `(request) => request.${name}`,
    option: (name, value) => `${name}: ${value}`,
    constant: (name, value) => `export const ${name} = ${value};`,
    exported: (text) => `export ${text}`,
    import: (name, module) => `import { ${name} } from "./${module}.js";`,
  },
  Python: {
    extension: "py",
    header: "import os\nimport backend",
    scalar: (value) => (typeof value === "boolean" ? (value ? "True" : "False") : JSON.stringify(value)),
    variable: (name) => `os.environ["${name}"]`,
    returns: (name) => `lambda request: request.${name}`,
    option: (name, value) => `${name}=${value}`,
    constant: (name, value) => `${name} = ${value}`,
    exported: (text) => text,
    import: (name, module) => `from ${module} import ${name}`,
  },
};

const inOrder = (items, isReversed) => (isReversed ? items.toReversed() : items);

function written(value, language, isReversed) {
  const inner = (item) => written(item, language, isReversed);
  if (value.list) return `[${value.list.map(inner).join(", ")}]`;
  if (value.entries)
    return `{${inOrder(value.entries, isReversed).map(([key, item]) => `"${key}": ${inner(item)}`)}}`;
  if (value.variable) return language.variable(value.variable);
  if (value.returns) return language.returns(value.returns);
  if (value.member) return `backend.${value.member}`;
  return value.callee ? `backend.${value.callee}(${inner(value.argument)})` : language.scalar(value);
}

/** All that may differ between two spellings of one program. */
const spelling = fc.record({
  suffix: fc.constantFrom("", "_b", "2"),
  module: fc.constantFrom("app", "desk"),
  /** The declarations that begin a new file. */
  breaks: fc.uniqueArray(fc.nat(8), { maxLength: 3 }),
  /** The places, in each call, of the options whose values are constants of the module. */
  extracted: fc.subarray([0, 1, 2]),
  reversesOptions: fc.boolean(),
  reversesTools: fc.boolean(),
});
const PLAIN = { suffix: "", module: "app", breaks: [], extracted: [] };

const partsOf = (template) => Object.keys(template).filter((key) => /^(agent|run|tool|server)$/.test(key));

/** Each `[variable, text]` of a program. Only the first tool gets the options of `tool`. */
function declarationsOf(template, options, { suffix, extracted, reversesOptions, reversesTools }) {
  const language = LANGUAGES[template.language];
  const variableOf = (name) => `my_${name}${suffix}`;
  const tools = inOrder(TOOLS, reversesTools);
  function declare(part, name = part) {
    const constants = [];
    const given = (name === TOOLS[1] ? [] : (options[part] ?? [])).map(([key, value], index) => {
      const [constant, text] = [variableOf(`${name}_${index}`), written(value, language, reversesOptions)];
      if (!extracted.includes(index)) return language.option(key, text);
      constants.push([constant, language.constant(constant, text)]);
      return language.option(key, constant);
    });
    const words = {
      SELF: variableOf(name),
      NAME: name,
      AGENT: variableOf("agent"),
      SERVER: variableOf("server"),
      TOOLS: tools.map(variableOf).join(", "),
      KEYED_TOOLS: tools.map((tool) => `${tool}: ${variableOf(tool)}`).join(", "),
      OPTIONS: inOrder(given, reversesOptions).join(", "),
    };
    const text = template[part].replace(new RegExp(Object.keys(words).join("|"), "g"), (key) => words[key]);
    return [...constants, [words.SELF, language.exported(text)]];
  }
  return partsOf(template).flatMap((part) =>
    part === "tool" ? tools.flatMap((name) => declare(part, name)) : declare(part),
  );
}

function programOf(template, options, spelt = PLAIN) {
  const language = LANGUAGES[template.language];
  const modules = [];
  for (const [index, declaration] of declarationsOf(template, options, spelt).entries()) {
    if (index === 0 || spelt.breaks.includes(index)) modules.push([`${spelt.module}${index}`, []]);
    modules.at(-1)[1].push(declaration);
  }
  return Object.fromEntries(
    modules.map(([module, declarations], index) => {
      const body = declarations.map(([, text]) => text).join("\n");
      const used = new Set(body.match(/\w+/g));
      const imports = modules
        .slice(0, index)
        .flatMap(([other, earlier]) =>
          earlier.filter(([name]) => used.has(name)).map(([name]) => language.import(name, other)),
        );
      const text = [template.imports, language.header, ...imports, body, ""].join("\n");
      return [`${module}.${language.extension}`, text];
    }),
  );
}

const told = (before, after) => `\n${shown(before)}\nbecame\n\n${shown(after)}`;

async function expectStop(before, after) {
  expect((await compared(before, after)).stops, told(before, after)).not.toEqual([]);
}

async function expectNoChange(before, after) {
  expect((await compared(before, after)).changes, told(before, after)).toEqual([]);
}

test.each(FRAMEWORKS)("$id has a template in each language that its cases are written in", ({ id }) => {
  const languages = TEMPLATES.filter(({ framework }) => framework === id).map(({ language }) => language);
  const page = `${ROOT}/src/agents/code/frameworks/${id}.cases.md`;
  const fences = existsSync(page)
    ? readFileSync(page, "utf8").match(/(?<=^```\w+ \S+\.)(py|[jt]sx?)$/gm)
    : [];
  expect(languages).not.toEqual([]);
  for (const fence of fences) expect(languages).toContain(fence === "py" ? "Python" : "TypeScript");
});

describe.each(TEMPLATES)("$framework in $language", (template) => {
  const parts = partsOf(template);
  // An object of the program's own holds its code and its state too, so only its constants are options.
  const isOwnObject = !FRAMEWORKS.find(({ id }) => id === template.framework).packages;
  const valueFor = (part) => (part === "tool" && isOwnObject ? data : anyValue);

  test("the template is read in full, and as this framework's", async () => {
    const { agents, tools, open } = await found(programOf(template, {}));
    expect(tools.map(({ name }) => /get_[a-z]+$/.exec(name)?.[0])).toEqual(TOOLS);
    expect(new Set([...agents, ...tools].map(({ framework }) => framework))).toEqual(
      new Set([template.framework]),
    );
    expect(agents).toHaveLength(template.agent ? 1 : 0);
    expect(open.filter(({ server }) => server)).toHaveLength(template.server ? 1 : 0);
    expect(open.filter(({ isUnread }) => isUnread)).toEqual([]);
  });

  test.each(parts)("an unknown option of the %s cannot be added, dropped or changed unseen", (part) =>
    fc.assert(
      fc.asyncProperty(editOf(valueFor(part)), spelling, spelling, ([before, after], old, current) =>
        expectStop(
          programOf(template, { [part]: before }, old),
          programOf(template, { [part]: after }, current),
        ),
      ),
      RUNS,
    ),
  );

  test("to rename, move, reorder or extract is no change", () => {
    const everyPart = fc.record(Object.fromEntries(parts.map((part) => [part, entriesOf(anyValue)])));
    return fc.assert(
      fc.asyncProperty(everyPart, spelling, spelling, (options, old, current) =>
        expectNoChange(programOf(template, options, old), programOf(template, options, current)),
      ),
      RUNS,
    );
  });
});

function plain(value, isReversed) {
  if (value.list) return value.list.map((item) => plain(item, isReversed));
  if (!value.entries) return value;
  return Object.fromEntries(
    inOrder(value.entries, isReversed).map(([key, item]) => [key, plain(item, isReversed)]),
  );
}

const flow = (agent, tool, { module, reversesTools }) => {
  const nodes = [
    ["Desk", ["ai.agent", agent]],
    ["Pay", ["stripeTool", tool]],
  ];
  return { [`${module}.json`]: workflow(Object.fromEntries(inOrder(nodes, reversesTools)), ["Pay @ Desk"]) };
};

/** n8n's editor writes an empty map for a group of parameters that is not set. */
const parameter = data.filter(({ entries }) => entries?.length !== 0);

describe.each([
  ["an n8n agent", parameter, (options, spelt) => flow(options, {}, spelt)],
  ["an n8n tool", parameter, (options, spelt) => flow({}, options, spelt)],
  [
    "a server in a client's settings",
    data,
    (options, { reversesTools }) => {
      const servers = [
        ["files", { command: "files", ...options }],
        ["docs", { url: "https://example.com/mcp" }],
      ];
      return { ".mcp.json": settings(Object.fromEntries(inOrder(servers, reversesTools))) };
    },
  ],
])("%s", (_, value, filesOf) => {
  const spelt = (entries, how) => filesOf(plain({ entries }, how.reversesOptions), how);

  test("an unknown option cannot be added, dropped or changed unseen", () =>
    fc.assert(
      fc.asyncProperty(editOf(value), spelling, spelling, ([before, after], old, current) =>
        expectStop(spelt(before, old), spelt(after, current)),
      ),
    ));

  test("to move or reorder is no change", () =>
    fc.assert(
      fc.asyncProperty(entriesOf(value), spelling, spelling, (options, old, current) =>
        expectNoChange(spelt(options, old), spelt(options, current)),
      ),
    ));
});
