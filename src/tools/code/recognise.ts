/** Shows values to the frameworks, and remembers what they said. */
import { lineageOf, option, outsideBasesOf } from "./evaluate/members.js";
import { type Call, type Dict, type Known, NOTHING, type Opaque, type Site } from "./evaluate/values.js";
import {
  type Attachment,
  type Definition,
  flagOf,
  type Framework,
  namesIn,
  type Opening,
  type Toolset,
  unknownToolkit,
} from "./framework.js";
import { FRAMEWORKS } from "./frameworks/index.js";

/** A tool, and the code that defines it. */
export interface Match extends Definition {
  readonly framework: Framework;
  readonly value: Known & Site;
}

export interface Recognition {
  readonly tools: readonly Match[];
  readonly toolsets: readonly (Toolset & { framework: Framework })[];
  readonly attachments: readonly (Attachment & { framework: Framework })[];
  readonly openings: readonly Opening[];
}

const UNRECOGNISED: Recognition = { tools: [], toolsets: [], attachments: [], openings: [] };
const BY_SHAPE = FRAMEWORKS.filter(({ packages }) => !packages);
const TOOLKIT = /^[A-Z]\w*(Toolkit|ToolKit|Toolset|ToolSet|ToolSpec)$/;

export const frameworkOf = (path: string) =>
  path ? FRAMEWORKS.find(({ packages }) => packages?.test(path)) : undefined;

const listed = <Result extends object>(
  found: Result | readonly (Result | false | undefined)[] | false | undefined,
) => [found].flat().filter((item): item is Result => Boolean(item));

/** The framework that a call comes from, then any that claim its method, then those that go by shape alone. */
function candidatesFor(call: Call): Framework[] {
  const own = frameworkOf(call.path);
  if (own) return [own, ...BY_SHAPE];
  const isImported = (framework: Framework) =>
    [...call.source.packages].some((name) => framework.packages?.test(`${name}.`));
  // `smolagents.tool` is a package's function, and not a method.
  const receiver = call.parent?.parent;
  const claiming =
    receiver && (receiver.parent ?? !receiver.path)
      ? FRAMEWORKS.filter(({ methods }) => methods?.test(call.name))
      : [];
  return [...claiming.filter(isImported), ...claiming, ...BY_SHAPE];
}

export function libraryTool(value: Call | Opaque): Match | undefined {
  const framework = frameworkOf(value.path);
  // Providers date their tools, as in `webSearch_20250305`.
  const key = value.name.replace(/_\d{8}$/, "");
  if (!framework?.library || !Object.hasOwn(framework.library, key)) return undefined;
  const [name, effect] = framework.library[key] ?? [];
  const given = option(value, "name");
  const approval = flagOf(value, "needsApproval", "needs_approval");
  return { framework, value, name: given === NOTHING ? name : given, effect, approval };
}

function recogniseCall(call: Call): Recognition {
  const ready = !call.isSuper && call.parent?.kind === "opaque" && libraryTool(call);
  if (ready) return { ...UNRECOGNISED, tools: [ready] };
  for (const framework of candidatesFor(call)) {
    const found = {
      tools: listed(!call.isSuper && framework.tool?.(call)).map((tool) => ({
        ...tool,
        framework,
        value: call,
      })),
      toolsets: listed(framework.toolset?.(call)).map((toolset) => ({ ...toolset, framework })),
      attachments: listed(framework.agent?.(call)).map((attachment) => ({ ...attachment, framework })),
      openings: listed(framework.open?.(call)),
    };
    if (Object.values(found).some((list) => list.length > 0)) return found;
  }
  const framework = frameworkOf(call.path);
  if (!framework || !TOOLKIT.test(call.name) || call.isSuper) return UNRECOGNISED;
  // FileManagementToolkit(selected_tools=["read_file"])
  const tools = namesIn(option(call, "selected_tools"), call).map((name) => ({
    name,
    framework,
    value: call,
  }));
  return { ...UNRECOGNISED, tools, openings: tools.length > 0 ? [] : [unknownToolkit(call.name)] };
}

// class Peek(BaseTool): name = "peek"
function subclassTool(instance: Dict): Match | undefined {
  const { instanceOf } = instance;
  for (const base of instanceOf ? outsideBasesOf(instanceOf) : []) {
    const framework = frameworkOf(base.path);
    const inherited = libraryTool(base);
    if (!framework || !(inherited ?? base.name.endsWith("Tool"))) continue;
    const name = option(instance, "name");
    const fallback = inherited?.name ?? (instanceOf && lineageOf(instanceOf)[0]?.node.name?.name);
    return { framework, value: instance, name: name === NOTHING ? fallback : name };
  }
  return undefined;
}

function recogniseObject(object: Dict): Recognition {
  const subclass = subclassTool(object);
  if (subclass) return { ...UNRECOGNISED, tools: [subclass] };
  for (const framework of BY_SHAPE) {
    const tools = listed(framework.object?.(object)).map((tool) => ({ ...tool, framework, value: object }));
    if (tools.length > 0) return { ...UNRECOGNISED, tools };
  }
  return UNRECOGNISED;
}

export function entryTool(value: Dict | Call): Match | undefined {
  for (const framework of BY_SHAPE) {
    const tool = framework.entry?.(value);
    if (tool) return { ...tool, framework, value };
  }
  return undefined;
}

const recognitions = new WeakMap<Known, Recognition>();

export function recognise(value: Known): Recognition {
  if (value.kind !== "call" && value.kind !== "dict") return UNRECOGNISED;
  const found =
    recognitions.get(value) ?? (value.kind === "call" ? recogniseCall(value) : recogniseObject(value));
  recognitions.set(value, found);
  return found;
}
