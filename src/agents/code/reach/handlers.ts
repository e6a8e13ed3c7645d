/** Finds the code that runs when a tool is called, and where the model's arguments enter it. */
import { groupByKeys } from "../../../base/group.js";
import type { Tool } from "../../model.js";
import type { AgentEntry } from "../agent-index.js";
import { BODY_KEYS, implementationOf } from "../clues.js";
import { option } from "../evaluate/members.js";
import type { Run } from "../evaluate/run.js";
import {
  atHand,
  type Closure,
  codeAt,
  type Known,
  NOTHING,
  optionsOf,
  undecorated,
  type Value,
} from "../evaluate/values.js";
import { recognise } from "../recognise.js";
import type { Seen } from "../sightings.js";
import type { ToolEntry } from "../tool-index.js";
import { bounded } from "./meter.js";

/** `own` runs only this tool. A `router` is given any call, and a `chooser` looks for the call by itself. */
export interface Handler {
  readonly code: Closure;
  readonly role: "own" | "router" | "chooser";
}

/** More than the keys that show an object to be a tool, since this one is known to be. */
const HANDLER_KEYS = [
  ...BODY_KEYS,
  "on_invoke_tool",
  "generate",
  "_execute",
  "__call__",
  "handle",
  "response",
];
/** `case "wipe":`, `name === "wipe"`. */
const COMPARED = /(?:\bcase|===?)\s*["']([\w.-]+)["']/g;

const functionsIn = (value: Value) =>
  optionsOf(value)
    .flatMap(undecorated)
    .filter((known) => known.kind === "function");

function ownCodeOf(definition: Known): Closure[] {
  const code = implementationOf(definition);
  if (code?.kind === "function") return [code];
  return functionsIn(option(code ? code.instantiate(undefined, code) : definition, ...HANDLER_KEYS));
}

const routersOf = ({ calls, makers }: AgentEntry) =>
  [...calls.keys(), ...makers.keys()].flatMap((call) =>
    bounded(() => recognise(call).attachments.flatMap(({ checks }) => functionsIn(checks ?? NOTHING))),
  );

type Index = ReadonlyMap<string, readonly Closure[]>;

export class Handlers {
  readonly #run: Run;
  readonly #seen: readonly Seen[];
  readonly #agents: readonly AgentEntry[];
  readonly #packageOf: (file: string) => string;
  readonly #holders: ReadonlyMap<ToolEntry, readonly AgentEntry[]>;
  readonly #indexes = new Map<string, Index>();

  constructor(
    run: Run,
    seen: readonly Seen[],
    agents: readonly AgentEntry[],
    packageOf: (file: string) => string,
  ) {
    this.#run = run;
    this.#seen = seen;
    this.#agents = agents;
    this.#packageOf = packageOf;
    this.#holders = groupByKeys(agents, ({ tools }) => new Set(tools.map(({ target }) => target)));
  }

  /** The surest kind of handler that the tool has. */
  of(entry: ToolEntry, { name, writtenName = name, file }: Tool): Handler[] {
    const inPackage = (kind: string, key: string, list: () => [string, Closure][]) => {
      const index = this.#indexes.get(kind) ?? this.#indexOf(list());
      this.#indexes.set(kind, index);
      return index.get(`${this.#packageOf(file)}\0${key}`) ?? [];
    };
    const ways: [Handler["role"], () => readonly Closure[]][] = [
      [
        "own",
        () =>
          [...entry.matches].flatMap(
            ([holder, { match }]) =>
              [holder, match.value].map(ownCodeOf).find((code) => code.length > 0) ?? [],
          ),
      ],
      ["router", () => (this.#holders.get(entry) ?? []).flatMap(routersOf)],
      [
        "router",
        () => inPackage("routers", "", () => this.#agents.flatMap(routersOf).map((code) => ["", code])),
      ],
      ["chooser", () => inPackage("choosers", writtenName, () => this.#choosers())],
      ["own", () => inPackage("tables", writtenName, () => this.#tableEntries())],
      [
        "own",
        () =>
          inPackage("namesakes", writtenName, () =>
            this.#functions().map((code) => [code.node.name?.name ?? "", code]),
          ),
      ],
    ];
    for (const [role, find] of ways) {
      const found = new Map(bounded(() => [...find()]).map((code) => [code.node, code]));
      if (found.size > 0) return Array.from(found.values(), (code) => ({ code, role }));
    }
    return [];
  }

  #indexOf(pairs: readonly [string, Closure][]): Index {
    const groups = groupByKeys(pairs, ([key, { source }]) => [`${this.#packageOf(source.path)}\0${key}`]);
    return new Map(Array.from(groups, ([key, group]) => [key, group.map(([, code]) => code)]));
  }

  #functions(): Closure[] {
    return [...this.#run.functions].flatMap(([source, functions]) =>
      source.isSearched ? [...functions.values()] : [],
    );
  }

  /** Each function by the words that it compares something with. */
  #choosers(): [string, Closure][] {
    return this.#functions().flatMap((code) =>
      Array.from(codeAt(code).matchAll(COMPARED), ([, word = ""]): [string, Closure] => [word, code]),
    );
  }

  /** `{ wipe: wipeDisk }`. */
  #tableEntries(): [string, Closure][] {
    return this.#seen
      .flatMap((value) => (value.kind === "dict" && !value.instanceOf ? [...value.fields] : []))
      .flatMap(([key, { value }]) =>
        bounded(() => atHand(value)).flatMap((known): [string, Closure][] =>
          known.kind === "function" ? [[key, known]] : [],
        ),
      );
  }
}
