/** Shows values to the frameworks, and remembers what they said. */
import { lineageOf, option, externalBasesOf } from "./evaluate/members.js";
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
import { isRemoteServer, serverIn } from "./mcp-servers.js";

/** A tool, and the code that defines it. */
export interface Match extends Definition {
  readonly framework: Framework;
  readonly value: Known & Site;
}

/** What a matcher gave, with the call that it was shown. */
export type Matched<Result> = Result & { readonly framework: Framework; readonly call: Call };

export interface Recognition {
  readonly tools: readonly Match[];
  readonly toolsets: readonly Matched<Toolset>[];
  readonly attachments: readonly Matched<Attachment>[];
  readonly openings: readonly Opening[];
}

const UNRECOGNISED: Recognition = { tools: [], toolsets: [], attachments: [], openings: [] };
const BY_SHAPE = FRAMEWORKS.filter(({ packages }) => !packages);
const ANY_PACKAGE = new RegExp(FRAMEWORKS.flatMap(({ packages }) => packages?.source ?? []).join("|"));
const TOOLKIT = /^[A-Z]\w*(Toolkit|ToolKit|Toolset|ToolSet|ToolSpec)$/;
/** An error is no tool, and its message may take long to work out. */
const ERROR = /^(?:[A-Z]\w*)?(?:Error|Exception)$/;

export function frameworkOf(path: string): Framework | undefined {
  return ANY_PACKAGE.test(path) ? FRAMEWORKS.find(({ packages }) => packages?.test(path)) : undefined;
}

type Found<Result> = Result | readonly (Result | false | undefined)[] | false | undefined;

/** What a matcher gave, as a list, with some fields added to each item. */
function listed<Result extends object, Extra>(found: Found<Result>, extra: Extra): (Result & Extra)[] {
  if (!found) return [];
  const items = (Array.isArray(found) ? found : [found]) as (Result | false | undefined)[];
  return items.flatMap((item) => (item ? { ...item, ...extra } : []));
}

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
  return claiming.length === 0 ? BY_SHAPE : [...claiming.filter(isImported), ...claiming, ...BY_SHAPE];
}

export function libraryTool(value: Call | Opaque): Match | undefined {
  const framework = frameworkOf(value.path);
  // Providers date their tools, as in `webSearch_20250305`.
  const key = value.name.replace(/_\d{8}$/, "");
  if (!framework?.library || !Object.hasOwn(framework.library, key)) return undefined;
  const [name, effect] = framework.library[key] ?? [];
  const given = option(value, "name");
  const approval = flagOf(value, "needsApproval", "needs_approval");
  return { framework, value, name: given === NOTHING ? name : given, effect, approval, positional: [] };
}

/** Unlike `recognise`, it remembers nothing, so it may be asked before the evaluation is over. */
export function recogniseCall(call: Call): Recognition {
  if (ERROR.test(call.name)) return UNRECOGNISED;
  const ready = !call.subclass && call.parent?.kind === "opaque" && libraryTool(call);
  if (ready) return { ...UNRECOGNISED, tools: [ready] };
  for (const framework of candidatesFor(call)) {
    const tools = listed(!call.subclass && framework.tool?.(call), { framework, value: call });
    const toolsets = listed(framework.toolset?.(call), { framework, call });
    const attachments = listed(framework.agent?.(call), { framework, call });
    const openings = listed(framework.open?.(call), {});
    if (tools.length + toolsets.length + attachments.length + openings.length > 0)
      return { tools, toolsets, attachments, openings };
  }
  const framework = frameworkOf(call.path);
  if (!framework || !TOOLKIT.test(call.name) || call.subclass) return UNRECOGNISED;
  // FileManagementToolkit(selected_tools=["read_file"])
  const tools = namesIn(option(call, "selected_tools"), call).map((name) => ({
    name,
    framework,
    value: call,
    understood: "selected_tools",
  }));
  return { ...UNRECOGNISED, tools, openings: tools.length > 0 ? [] : [unknownToolkit(call.name)] };
}

// class Peek(BaseTool): name = "peek"
function subclassTool(instance: Dict): Match | undefined {
  const { instanceOf } = instance;
  for (const base of instanceOf ? externalBasesOf(instanceOf) : []) {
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
  if (ERROR.test(object.instanceOf?.node.name?.name ?? "")) return UNRECOGNISED;
  // { type: "mcp", server_url }, wherever the request that holds it is sent
  if (object.fields.has("server_url") && isRemoteServer(object))
    return { ...UNRECOGNISED, openings: [serverIn(object)] };
  const subclass = subclassTool(object);
  if (subclass) return { ...UNRECOGNISED, tools: [subclass] };
  for (const framework of BY_SHAPE) {
    const tools = listed(framework.object?.(object), { framework, value: object });
    if (tools.length > 0) return { ...UNRECOGNISED, tools };
  }
  return UNRECOGNISED;
}

export function entryTool(value: Known): Match | undefined {
  if (value.kind !== "dict" && value.kind !== "call") return undefined;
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
  if (found !== UNRECOGNISED) recognitions.set(value, found);
  return found;
}
