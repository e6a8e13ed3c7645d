/** Sorts what a call or an object is given: what its framework understands, what is harmless, and the rest. */
import { memoized } from "../../../base/memo.js";
import { isHarmless, isModel, isSafeguard, keysIn, plainKey } from "../../harmless.js";
import type { Option } from "../../model.js";
import { branchesOf, when } from "../evaluate/branches.js";
import { entriesOf } from "../evaluate/members.js";
import { NOTHING, optionsOf, codeAt, placeOf, union } from "../evaluate/values.js";
import type { Known, Origin, Value } from "../evaluate/values.js";
import type { OptionKinds } from "../framework.js";
import type { Describer } from "./describer.js";
import { modelSettingsOf } from "./model-settings.js";

/** Options that only hold others, each of which is sorted on its own. */
const GROUPS =
  keysIn(`options config run_config model_settings model_kwargs generate_content_config generation_config
  inference_config tool_config provider_options default_options default_stream_options default_generate_options
  extra_body body json annotations mcp function`);
/** These change a step's prompt or model far more often than its tools. */
const PREPARES = keysIn("prepare_step prepare_call");

const SPREAD = "...";

export interface Sorting extends OptionKinds {
  /** The names of the positional arguments. With none, they are not looked at. */
  readonly positional?: readonly string[];
  /** The object is a program's own, and holds its code and state too. Only constants and safeguards are options. */
  readonly isHomeMade?: boolean;
}

const setOf = memoized<string | undefined, ReadonlySet<string>>(keysIn);

export const isAmong = (words: string | undefined, name: string) => setOf(words).has(plainKey(name));

/** The values of the options of one call or object, by name. */
export class Sorter {
  readonly #sorting: Sorting;
  readonly #found = new Map<string, { readonly at: Origin; readonly values: Value[] }>();

  constructor(sorting: Sorting = {}) {
    this.#sorting = sorting;
  }

  /** Takes a call's arguments, or an object's entries. */
  addAll(owner: Value, group = ""): this {
    for (const [known, met] of branchesOf(owner)) {
      if (known.kind === "dict") this.#addEntries(when(met, known), group, known);
      if (known.kind !== "call") continue;
      const args = known.args.map((argument) => when(met, argument));
      this.#addArguments(
        args,
        when(met, known.keywords ?? NOTHING),
        known,
        group,
        group ? [] : this.#sorting.positional,
      );
    }
    return this;
  }

  addArguments(args: readonly Value[], keywords: Value | undefined, at: Origin): this {
    this.#addArguments(args, keywords ?? NOTHING, at, "", this.#sorting.positional ?? []);
    return this;
  }

  /** Takes options that count whatever they are called. */
  addImplied(options: Readonly<Record<string, Value>> | undefined, at: Origin): this {
    for (const [name, value] of Object.entries(options ?? {})) this.#keep(name, value, at);
    return this;
  }

  #addArguments(
    args: readonly Value[],
    keywords: Value,
    at: Origin,
    group: string,
    names?: readonly string[],
  ): void {
    for (const [index, argument] of args.entries()) {
      const name = names?.[index];
      // JavaScript has no keywords, and passes an object in their place.
      const isObject = (known: Known) => known.kind === "dict" && !known.instanceOf;
      if (name === undefined && !at.source.isPython && optionsOf(argument).some(isObject))
        this.#addEntries(argument, group, at);
      else if (names) this.add(group + (name ?? `argument ${index + 1}`), argument, at);
    }
    this.#addEntries(keywords, group, at);
  }

  #addEntries(object: Value, group: string, near: Origin): void {
    for (const { key, value } of entriesOf(object)) {
      for (const name of optionsOf(key)) {
        if (name.kind === "literal") this.add(group + String(name.value), value, name);
        else this.#keep(group.split(".", 1)[0] || SPREAD, value, near);
      }
    }
  }

  add(name: string, value: Value, at: Origin): this {
    const { understood, harmless, isHomeMade } = this.#sorting;
    const key = name.slice(name.lastIndexOf(".") + 1);
    if (value === NOTHING || isAmong(understood, name) || isAmong(harmless, key)) return this;
    if (isHomeMade && !isSafeguard(key) && !isConstant(value)) return this;
    if (isModel(key)) return this.addModel(value, at);
    if (isHarmless(key) || (PREPARES.has(plainKey(key)) && optionsOf(value).every(leavesToolsAlone)))
      return this;
    // Each provider has a group of its own.
    const isGroup = GROUPS.has(plainKey(key)) || /provider_?options\.[^.]*$/i.test(name);
    if (!isGroup || name.split(".").length > 4) return this.#keep(name, value, at);
    for (const [known, met] of branchesOf(value)) {
      const isMade = known.kind === "call" && /^[A-Z]/.test(known.name);
      if (isMade || (known.kind === "dict" && !known.instanceOf)) this.addAll(when(met, known), `${name}.`);
      // A framework passes its own settings to a callback, which passes them on.
      else if (!(known.kind === "opaque" && known.parameterOf && !known.parent))
        this.#keep(name, when(met, known), at);
    }
    return this;
  }

  addModel(model: Value, at: Origin): this {
    for (const [name, value] of modelSettingsOf(model)) this.#keep(`model.${name}`, value, at);
    return this;
  }

  #keep(name: string, value: Value, at: Origin): this {
    const known = this.#found.get(name) ?? { at, values: [] };
    this.#found.set(name, known);
    known.values.push(value);
    return this;
  }

  describe(describer: Describer): Map<string, Option> {
    const { allows, denies } = this.#sorting;
    const options = new Map<string, Option>();
    for (const [name, { at, values }] of this.#found) {
      const value = union(values);
      if (optionsOf(value).length === 0) continue;
      const sense = isAmong(allows, name) ? "allows" : isAmong(denies, name) ? "denies" : undefined;
      const key = name.slice(name.lastIndexOf(".") + 1);
      options.set(name, { value: describer.term(value, at, key), at: placeOf(at), ...(sense && { sense }) });
    }
    return options;
  }
}

function isConstant(value: Value): boolean {
  const [only, other] = optionsOf(value);
  return (
    !other &&
    (only?.kind === "literal" || only?.kind === "list" || (only?.kind === "dict" && !only.instanceOf))
  );
}

const leavesToolsAlone = (known: Known) =>
  known.kind === "function" && !/tools|toolApproval|toolChoice/i.test(codeAt(known));
