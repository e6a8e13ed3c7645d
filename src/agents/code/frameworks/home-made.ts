import {
  APPROVAL_FLAGS,
  type Call,
  type Dict,
  flagOf,
  type Framework,
  has,
  literalAt,
  nameOf,
  union,
  NOTHING,
  option,
  optionsOf,
  stringsOf,
} from "../framework.js";

const SCHEMA_KEYS = [
  "parameters",
  "inputSchema",
  "input_schema",
  "args_schema",
  "argsSchema",
  "parametersJsonSchema",
  "parameterSchema",
  "paramsSchema",
  "param_model",
];
/** These are schemas only beside something that runs, or in something that is called a tool. */
const VAGUE_SCHEMA_KEYS = ["schema", "params", "args", "input", "inputs"];
const RUN_KEYS = [
  "execute",
  "handler",
  "run",
  "func",
  "fn",
  "function",
  "call",
  "invoke",
  "callback",
  "_run",
  "forward",
  "__call__",
];

/** Providers take letters, digits, `_`, `-` and `.` in a name, and no spaces. */
const TOOL_NAME = /^[A-Za-z_][\w.-]{0,127}$/;

const CALLED_TOOL = /tool(_?(def|definition|spec|schema))?$/i;
const CALLED_ACTION = /action(?<!transaction|extraction|interaction)(_?(def|definition|spec|schema))?$/i;

/** Whether its function, class or variable has a name of some form. */
function isCalled(value: Call | Dict, form: RegExp): boolean {
  const names =
    value.kind === "call"
      ? [value.name]
      : [
          value.instanceOf?.node.name?.name,
          ...value.spreads.map((base) => (base.kind === "call" ? base.name : "")),
          value.variable?.name,
        ];
  return names.some((name) => form.test(name ?? ""));
}

/** A name, a description and a parameter schema. */
function shapedTool(value: Call | Dict, own: Call | Dict | undefined) {
  if (!own || option(own, "description", "desc", "get_description") === NOTHING) return false;
  // Menus have actions too, but those have no schema.
  const isCalledTool = isCalled(value, CALLED_TOOL) || (has(own, "schema") && isCalled(value, CALLED_ACTION));
  const signs = Number(has(own, ...VAGUE_SCHEMA_KEYS)) + Number(isCalledTool);
  const runs = () => optionsOf(option(own, ...RUN_KEYS)).some(({ kind }) => kind !== "literal");
  const name = option(own, "name", "toolName", "tool_name");
  // The name is asked for last, as working it out may run much code.
  return (
    (has(own, ...SCHEMA_KEYS) || signs === 2 || (signs === 1 && runs())) &&
    stringsOf(name).some((text) => TOOL_NAME.test(text.value)) && {
      name,
      approval: flagOf(value, ...APPROVAL_FLAGS),
      isGuess: true,
      needsModel: true,
    }
  );
}

/** A loader may import each file of a folder of tools, and call the tool by the file's name. */
function namedByFile(instance: Dict) {
  const { instanceOf } = instance;
  const name = /[\\/]tools[\\/]([a-z][\w-]*)\.\w+$/.exec(instanceOf?.source.path ?? "")?.[1];
  const isTool = optionsOf(union(instanceOf?.bases ?? [])).some(
    (base) => base.kind === "class" && CALLED_TOOL.test(base.node.name?.name ?? ""),
  );
  if (
    !instanceOf ||
    !name ||
    !isTool ||
    has(instance, "name", "toolName", "tool_name", "get_name") ||
    !instanceOf.members.fields.has("execute")
  )
    return undefined;
  return {
    name: literalAt({ source: instanceOf.source, span: instanceOf.node.name ?? instanceOf.span }, name),
    isGuess: true,
    needsModel: true,
  };
}

export const homeMade: Framework = {
  id: "home-made",
  // @self.registry.action("Goes back")
  words: /registry\.(?<=@[\w.]*)/,

  // { name: "peek", description: "text", parameters, execute }
  // class Peek(Tool): name = "peek"; description = "text"; parameters = {}
  // class Peek(Tool): def execute(self): ..., in tools/peek.py
  object: (object) => shapedTool(object, object) || namedByFile(object),

  tool(call) {
    // @tool
    // @registry.register_tool("peek")
    if (
      call.decorates &&
      /^(\w*_)?tool$|[a-z]Tool$|^Tool$/.test(call.name) &&
      !/^(call|list|on|before|after|wrap|handle|log|trace|track)_?/.test(call.name)
    ) {
      return {
        name: nameOf(call),
        approval: flagOf(call, ...APPROVAL_FLAGS),
        isGuess: true,
        needsModel: true,
      };
    }
    // registry.register(name="peek", description="text", parameters=schema)
    return shapedTool(call, call.keywords);
  },
};
