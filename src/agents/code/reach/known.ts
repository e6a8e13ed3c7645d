/** Turns what the evaluator knows of a name into the reach pass's own values. */
import { memoized } from "../../../base/memo.js";
import {
  classMember,
  elementsOf,
  entriesOf,
  memberOf as knownMember,
  stringsOf,
  written,
} from "../evaluate/members.js";
import { atHand, NOTHING, optionsOf, union as anyOf } from "../evaluate/values.js";
import type {
  Call,
  Class,
  Closure,
  Dict,
  Known,
  Opaque,
  Origin,
  SourceFile,
  Value,
} from "../evaluate/values.js";
import { type Abstract, type Callable, constant, type Constructor, type Foreign, foreign } from "./atoms.js";
import { isUnset, listOf, type Members, NEVER, objectOf, UNKNOWN, type Variables } from "./atoms.js";
import { libraryCall, modelOf, pathOf, resultOf, STATEMENT } from "./functions.js";
import { memberOf } from "./members.js";
import { bounded } from "./meter.js";
import { concatenated } from "./text.js";
import { each, union } from "./union.js";

const MAX_ITEMS = 2000;
/** These leave what matters of a text, such as the host of a URL. */
const TRIMS = /^(?:[lr]?strip|trim(?:End)?|removesuffix|replace)$/;

/** `node:fs/promises.readFile` is the `readFile` of the package `fs`. */
function foreignAt(path: string): Foreign {
  const [, from = "", rest = ""] = /^(?:node:)?((?:@[^/]*\/)?[^./]*)(.*)$/s.exec(path) ?? [];
  const links = ["default", ...rest.split(/[./]/).filter((link) => link !== "" && link !== "default")];
  return foreign(from, links.at(-1), links.at(-2));
}

export class KnownValues {
  readonly #assignedLater: (source: SourceFile, name: string) => Abstract;
  readonly #converted = new Map<Known, Abstract>();
  readonly #variables = new Map<Closure["lookup"], Variables>();

  constructor(assignedLater: (source: SourceFile, name: string) => Abstract) {
    this.#assignedLater = assignedLater;
  }

  /** `at` is where the value is used. */
  convert(value: Value, at: Origin): Abstract {
    if (value === NOTHING) return constant(null);
    const options =
      value.kind === "union" || value.kind === "deferred" ? bounded(() => optionsOf(value)) : [value];
    return options.length > 0 ? union(options.map((known) => this.#one(known, at))) : constant(null);
  }

  #one(known: Known, at: Origin): Abstract {
    if (known.kind === "literal") return constant(known.value);
    if (!this.#converted.has(known)) {
      // A list may hold itself.
      this.#converted.set(known, UNKNOWN);
      this.#converted.set(known, this.#compound(known, at));
    }
    return this.#converted.get(known) ?? UNKNOWN;
  }

  #compound(known: Exclude<Known, { kind: "literal" }>, at: Origin): Abstract {
    switch (known.kind) {
      case "list": {
        const elements = bounded(() => elementsOf(known, at));
        const items = elements.slice(0, MAX_ITEMS).map((element) => this.convert(element, at));
        return listOf(items, elements.length > MAX_ITEMS ? UNKNOWN : NEVER);
      }
      case "dict":
        return [
          objectOf(known, {
            members: this.#membersOf(known),
            instanceOf: known.instanceOf && this.classOf(known.instanceOf),
          }),
        ];
      case "function":
        return [this.functionOf(known)];
      case "class":
        return [this.classOf(known)];
      case "opaque":
        return this.#opaque(known);
      case "call":
        return this.#call(known);
    }
  }

  functionOf(code: Closure): Callable {
    const { node, source, lookup, variable, self } = code;
    const outer = this.#variables.get(lookup) ?? {
      read: memoized((name: string) => {
        const value = lookup(name);
        return value && this.#withLater(this.convert(value, code), source, name);
      }),
    };
    this.#variables.set(lookup, outer);
    const name = (node.name ?? variable)?.name ?? "";
    return { kind: "function", node, name, source, outer, self: self && this.convert(self, code) };
  }

  #withLater(value: Abstract, source: SourceFile, name: string): Abstract {
    return isUnset(value) ? union([value, this.#assignedLater(source, name)]) : value;
  }

  classOf(made: Class): Constructor {
    const get = memoized((name: string) => {
      const member = classMember(made, name);
      return member && this.convert(member, made);
    });
    return { kind: "class", made, members: { get, names: () => [...made.members.fields.keys()] } };
  }

  #membersOf(dict: Dict): Members {
    const isModule = dict.fallback !== undefined;
    const get = memoized((name: string) => {
      // A method is left unbound, so that it sees what this pass has set on its object.
      const found = bounded(() => {
        const own = written(dict, name).filter((value) => optionsOf(value).length > 0);
        return own.length > 0 ? own : [knownMember(dict, name, dict)];
      });
      const value = this.convert(anyOf(found), dict);
      if (isModule)
        return this.#withLater(value, dict.source, name).map((atom) =>
          atom.kind === "function" ? { ...atom, self: atom.self ?? NEVER } : atom,
        );
      return isUnset(value) && !dict.fields.has(name) ? undefined : value;
    });
    const names = () =>
      bounded(() => entriesOf(dict).flatMap(({ key }) => stringsOf(key).map(({ value }) => value)));
    return { get, names };
  }

  #opaque(value: Opaque): Abstract {
    const { name, path, parent, operands, parameterOf } = value;
    // The name of a regular expression is its text.
    if (/^\/./.test(name)) return constant(name);
    if (operands && (name === "" || name === "/")) {
      const parts = operands.map((operand) => this.convert(operand, value));
      return name === "" ? concatenated(parts) : pathOf(parts);
    }
    if (parent)
      return each(this.convert(parent, value), (atom) =>
        atom.kind === "foreign" ? memberOf([atom], name) : UNKNOWN,
      );
    if (path !== "") return [foreignAt(path)];
    return parameterOf || operands || name === "" ? UNKNOWN : [foreign("global", name)];
  }

  #call(call: Call): Abstract {
    if (call.decorates) return this.convert(call.decorates, call);
    // A package's wrapper, such as `traceable(run)`, calls what it is given.
    const wrapped = bounded(() => call.args.flatMap(atHand)).filter(({ kind }) => kind === "function");
    const [first = NOTHING] = call.args;
    if (call.name === "prepare") return [{ ...STATEMENT, settings: this.convert(first, call) }];
    if (TRIMS.test(call.name)) {
      const receiver =
        call.parent?.kind === "opaque" ? (call.parent.operands?.[0] ?? call.parent.parent) : undefined;
      return receiver ? this.convert(receiver, call) : UNKNOWN;
    }
    const results = each(call.parent ? this.convert(call.parent, call) : UNKNOWN, (callee) => {
      if (callee.kind !== "foreign") return UNKNOWN;
      const model = modelOf(callee);
      if (!model) return callee.package === "global" ? UNKNOWN : [resultOf(callee)];
      const args = call.args.map((argument) => this.convert(argument, call));
      const keywords = call.keywords && this.convert(call.keywords, call);
      return model(libraryCall({ args, keywords }, call, () => UNKNOWN));
    });
    return union([results, ...wrapped.map((code) => this.convert(code, call))]);
  }
}
