/** The agents found so far, and what each is given. */
import {
  type Call,
  chainOf,
  type Dict,
  isExternal,
  type Known,
  optionsOf,
  type Origin,
  type Value,
} from "./evaluate/values.js";
import { type Attachment, type Framework, MCP_CLIENTS, MODEL_CALLS } from "./framework.js";
import type { OpenEntry } from "./open-index.js";
import type { Matched } from "./recognise.js";
import type { ToolEntry } from "./tool-index.js";
import type { Route } from "./unpacker.js";

/** One way in which an agent is given something. */
export interface Edge<Target> extends Route {
  readonly target: Target;
  /** What made the agent that time. None if it is given later, as by a decorator. */
  readonly maker?: Call | Dict;
}

/** All the agents of one name in one file. Code may make them many times, and on several branches. */
export interface AgentEntry {
  readonly name: string;
  readonly framework: Framework;
  readonly at: Origin;
  readonly makers: Map<Call | Dict, Matched<Attachment>>;
  /** The calls that run it or change it, each with the value that it is called on. */
  readonly calls: Map<Call, Call | Dict>;
  readonly tools: Edge<ToolEntry>[];
  readonly open: Edge<OpenEntry>[];
  readonly handoffs: Edge<AgentEntry>[];
  /** What it may hand off to, that is no agent of this search. */
  readonly strangers: Value[];
}

export class AgentIndex {
  readonly #packageOf: (file: string) => string;
  readonly #entries = new Map<string, AgentEntry>();
  readonly #byValue = new Map<Known, AgentEntry>();

  constructor(packageOf: (file: string) => string) {
    this.#packageOf = packageOf;
  }

  get entries(): AgentEntry[] {
    return [...this.#entries.values()];
  }

  /** Notes a call that makes an agent. */
  add(attachment: Matched<Attachment>): AgentEntry {
    const maker = attachment.made ?? attachment.call;
    // Two agents may share a name. What one variable holds, on any path, is one.
    const holder = attachment.isModelCall ? "" : [maker.within?.name, maker.variable?.name].join();
    const entry =
      this.#byValue.get(maker) ?? this.#named(attachment.agent, attachment.framework, maker, holder);
    if (!entry.makers.has(maker)) entry.makers.set(maker, attachment);
    this.#byValue.set(maker, entry);
    return entry;
  }

  /** The agent that a value is, or is a member of, and the value that made it. */
  find(known: Known): { agent: AgentEntry; maker: Call | Dict } | undefined {
    const candidates = isExternal(known)
      ? [chainOf(known).find(({ kind }) => kind === "call") ?? known]
      : [
          known,
          ...(known.kind === "dict" && known.instanceOf
            ? known.spreads.flatMap((base) => optionsOf(base))
            : []),
        ];
    for (const candidate of candidates) {
      const entry = this.#byValue.get(candidate);
      if (entry) return { agent: entry, maker: candidate as Call | Dict };
    }
    return undefined;
  }

  /** Stands in for an agent that gets tools, but is not seen to be made. */
  standIn(name: string, framework: Framework, at: Origin): AgentEntry {
    const home = this.#packageOf(at.source.path);
    const servers = this.entries.filter(
      (entry) =>
        entry.framework === framework &&
        entry.makers.size > 0 &&
        this.#packageOf(entry.at.source.path) === home,
    );
    // A function that takes a server as a parameter is given the only one that its package has.
    const [only] = servers;
    return name === MCP_CLIENTS && only && servers.length === 1 ? only : this.#named(name, framework, at);
  }

  #named(name: string, framework: Framework, at: Origin, holder = ""): AgentEntry {
    const { path } = at.source;
    const key = `${name}\0${name === MCP_CLIENTS || name === MODEL_CALLS ? this.#packageOf(path) : `${path}\0${holder}`}`;
    const entry = this.#entries.get(key) ?? {
      ...{ name, framework, at, makers: new Map(), calls: new Map() },
      ...{ tools: [], open: [], handoffs: [], strangers: [] },
    };
    this.#entries.set(key, entry);
    return entry;
  }
}
