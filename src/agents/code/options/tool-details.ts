/** What the diff compares of a tool, beyond its name and effect: its options, its parameters and its code. */
import { isSafeguard } from "../../harmless.js";
import type { Option, Options, Tool } from "../../model.js";
import { oneOf } from "../../terms.js";
import { BODY_KEYS, implementationOf } from "../clues.js";
import { entriesOf, lineageOf, option, stringsOf } from "../evaluate/members.js";
import {
  type Closure,
  type Dict,
  literalAt,
  NOTHING,
  optionsOf,
  placeOf,
  union,
} from "../evaluate/values.js";
import type { Approval } from "../framework.js";
import { type Match, recognise } from "../recognise.js";
import type { ToolEntry } from "../tool-index.js";
import type { Member } from "../unpacker.js";
import { namesInSchema, namesInSignature } from "./argument-names.js";
import type { Describer } from "./describer.js";
import { nameAt } from "./names.js";
import { digestOf } from "./outline.js";
import { ParameterReader } from "./parameters.js";
import { mergedOptions } from "../../merged-options.js";
import { Sorter } from "./sorter.js";
import { variantsOf } from "./variants.js";

export const SCHEMA_KEYS =
  "parameters inputSchema input_schema args_schema argsSchema parametersJsonSchema params_json_schema parameterSchema paramsSchema param_model schema params args inputs".split(
    " ",
  );
export const ENABLED_KEYS = ["is_enabled", "isEnabled", "enabled"];

/** Every framework has these under one of a few names, and other code reads them. */
const UNDERSTOOD = [
  ...SCHEMA_KEYS,
  ...BODY_KEYS.filter((key) => key !== "function"),
  ...ENABLED_KEYS,
  `function.parameters on_invoke_tool generate needs_approval requires_approval require_approval require_confirmation
  read_only_hint destructive_hint annotations.read_only_hint annotations.destructive_hint
  mcp.annotations.read_only_hint mcp.annotations.destructive_hint`,
].join(" ");
const HARMLESS = "type desc meta idempotent_hint open_world_hint input_examples takes_ctx infer_schema";

/** The decorators that may be what keeps a caller from a tool. */
const PROTECTS = /requir|restrict|protect|access|admin|role|scope|check|limit|safe|read_?only/i;

function addDecorators(options: Map<string, Option>, { node, source }: Closure): void {
  for (const decorator of node.decorators ?? []) {
    const name = nameAt(decorator);
    if (!isSafeguard(name) && !PROTECTS.test(name)) continue;
    options.set(`@${name}`, { value: digestOf(decorator), at: placeOf({ source, span: decorator }) });
  }
}

/** An instance's options are what it was made from, and the switches of its class. Its other fields are its code. */
function addInstance(sorter: Sorter, instance: Dict): void {
  const { args = [], keywords } = instance.given ?? {};
  sorter.addArguments(args, keywords, instance);
  const classes = instance.instanceOf ? lineageOf(instance.instanceOf) : [];
  for (const { key, value } of [instance, ...classes].flatMap((owner) => entriesOf(owner))) {
    const [name] = stringsOf(key);
    if (name && isSafeguard(name.value)) sorter.add(name.value, value, name);
  }
}

function optionsIn(
  { match, key, holder, approval }: Member & { approval?: Approval },
  describer: Describer,
): Options {
  const { framework, value, settings, positional, implied } = match;
  const sorter = new Sorter({
    understood: `${UNDERSTOOD} ${match.understood ?? ""}`,
    harmless: `${HARMLESS} ${framework.options?.harmless ?? ""}`,
    positional,
    isHomeMade: !framework.packages && !positional,
  });
  if (settings === undefined && value.kind === "dict" && value.instanceOf) addInstance(sorter, value);
  // An agent or a server that serves as a tool has its options compared as such.
  else if (
    recognise(value).attachments.length === 0 &&
    !recognise(value).openings.some(({ server }) => server)
  )
    sorter.addAll(settings ?? value);
  // { ...peek, timeout: 5 }
  for (const [name, field] of holder?.kind === "dict" && holder !== value ? holder.fields : [])
    sorter.add(name, field.value, field.key);
  sorter.addImplied(implied, value);
  // Under one key, a provider's search could give way to its shell.
  if (key && typeof match.name === "string" && match.effect)
    sorter.addImplied({ type: literalAt(value, match.name) }, value);
  const isPlain =
    optionsOf(approval?.setting ?? NOTHING).every(({ kind }) => kind === "literal") &&
    !approval?.isConditional;
  if (!isPlain) sorter.addImplied({ approval: approval?.setting ?? NOTHING }, value);

  const options = sorter.describe(describer);
  const code = implementationOf(value);
  if (code?.kind === "function") addDecorators(options, code);
  return options;
}

function parametersOf(
  matches: readonly Match[],
  describer: Describer,
): Pick<Tool, "argumentNames" | "parameters" | "closedParameters" | "plainParameters"> {
  const [first] = matches;
  if (!first) return {};
  const reader = new ParameterReader(describer, first.value);
  const names = matches.map(({ value, schema }) => {
    const given = schema ?? option(union([value, option(value, "function")]), ...SCHEMA_KEYS);
    const code = implementationOf(value);
    if (given === NOTHING && code?.kind === "function" && code.source.isPython) {
      reader.signature(code);
      return namesInSignature(code);
    }
    const written = given === NOTHING && code?.kind === "class" ? code : given;
    reader.schema(written);
    return namesInSchema(written);
  });
  return {
    argumentNames: names.every((some) => some !== undefined) ? names.flat() : undefined,
    parameters: reader.parameters,
    closedParameters: reader.closed,
    plainParameters: reader.plain,
  };
}

export function withDetails({ tool, matches }: ToolEntry, describer: Describer, withOptions: boolean): Tool {
  const members = variantsOf([...matches.values()], ({ match, holder, approval }) => [
    match.value,
    holder,
    approval?.setting,
  ]);
  const code = members.flatMap(({ match }) => implementationOf(match.value) ?? []);
  return {
    ...tool,
    ...parametersOf(
      members.map(({ match }) => match),
      describer,
    ),
    ...(withOptions && {
      options: mergedOptions(members.map((member) => optionsIn(member, describer))),
      code: code.length === members.length ? oneOf(code.map((one) => describer.code(one))) : undefined,
    }),
  };
}
