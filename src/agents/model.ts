/** The graph that every reader produces, and that the list, the diff and the rules read. */
import type { Permissions } from "./coding/permissions.js";
import type { Place } from "./place.js";
import type { Term } from "./terms.js";

export type { Place };

/**
 * What a call can do. `read` changes nothing outside the conversation, `destructive` deletes, cancels,
 * overwrites or runs arbitrary code, and `write` is any other change.
 */
export type Effect = "read" | "write" | "destructive" | "unknown";

/** An effect and the reason for it. */
export interface Classification {
  readonly effect: Effect;
  /** A few words that a person can check: `readOnlyHint`, `HTTP DELETE`, `"shell"`. */
  readonly evidence?: string;
  /**
   * The effect comes from a hint or an operation, and not from words or from the tool's code. The diff
   * compares only these, so that editing a description is no change.
   */
  readonly stated?: "hint" | "operation";
  /** Why a write should wait for a person, if its words say. */
  readonly stake?: Stake;
}

export type Stake = "moves money" | "grants access";

/** A setting that is not known to be harmless. Any change to its value is unclear, unless it has a `sense`. */
export interface Option {
  readonly value: Term;
  /** Where it is written, if that is known more exactly than its node's place. */
  readonly at?: Place;
  /** It is a list of rules, each of which lets the agent do something, or keeps it from something. */
  readonly sense?: "allows" | "denies";
}

/** By the name that a person would look for. The name is printed, so it holds no secret. */
export type Options = ReadonlyMap<string, Option>;

/** An agent, a tool or an open place. */
export interface Node extends Place {
  /** All that defines it, apart from what other fields say and what is harmless. */
  readonly options?: Options;
}

/** What limits the values of one parameter, by the names that JSON Schema gives: `maximum`, `pattern`, `enum`. */
export type Bounds = ReadonlyMap<string, Term>;

/** With these, a JSON Schema takes arguments that its `properties` do not list. */
export const OPEN_KEYWORDS = ["anyOf", "oneOf", "allOf", "$ref", "patternProperties"];

/** What code can do. `exec` starts a process, `eval` runs code from a string, and `net` makes an HTTP request. */
export type Capability = "exec" | "eval" | "sql" | "fs-read" | "fs-write" | "net";

/** What reads a text as a program. */
export type Language = "shell" | "sql" | "code";

/** A place on the way to a call, with a few words on what is there. */
export interface Waypoint extends Place {
  readonly label: string;
}

/** An argument that is spliced into a program's text, and that no function has quoted. */
export interface Injection {
  readonly argument: string;
  readonly language: Language;
  readonly steps: readonly Waypoint[];
}

/** A call that a tool may make, and that gives it a capability. It is placed on that call. */
export interface Reach extends Place {
  readonly capability: Capability;
  /** As the code calls it: `subprocess.run`. */
  readonly callee: string;
  /** Those that decide the command, the code, the query, the path or the host. */
  readonly arguments: readonly string[];
  /** Those of them that are the whole path or URL, and not a part of it. */
  readonly wholeArguments: readonly string[];
  readonly shell?: true;
  /** Those that are written in the code. */
  readonly hosts?: readonly string[];
  /** Equal for two reads of one file. It may hold a secret. */
  readonly path?: string;
  /** What it deletes is named as a temporary file or a cache. */
  readonly isTemporary?: true;
  /** The name of each function on the way, at the place in it that leads on. */
  readonly via: readonly Waypoint[];
  readonly injections: readonly Injection[];
  /** An argument is the program, the command, the query or the code, and is meant to be. */
  readonly runsGiven: boolean;
  /** The HTTP methods or the SQL that it is written with, or `DELETE` for a file or a command. They may hold a secret. */
  readonly operations: readonly string[];
}

/** Where the search for what a tool reaches gave up. */
export interface Unfollowed extends Place {
  readonly reason: string;
  /** A limit stopped it, so anything may lie beyond. */
  readonly isLimit?: true;
}

/** Something that a model can call. It is placed on its name, or on the smallest text that stands for it. */
export interface Tool extends Node, Classification {
  /** As the model sees it. */
  readonly name: string;
  /** The name that it is written with, if the model sees another. A stored baseline may know it by this. */
  readonly writtenName?: string;
  /** A short id: `mcp`, `vercel-ai`, `n8n`. */
  readonly framework: string;
  /** What holds a call until a person agrees, such as `needsApproval`. Its absence proves nothing. */
  readonly approval?: string;
  /** Whether code decides for each call if it is held, as when `needsApproval` is a function. */
  readonly approvalIsConditional?: boolean;
  /** Every argument that it takes, and perhaps a few more. Absent if it may take others. */
  readonly argumentNames?: readonly string[];
  /** By each parameter's path, such as `order.amount`. Absent if the schema cannot be read. */
  readonly parameters?: ReadonlyMap<string, Bounds>;
  /** The parameters that take only numbers, booleans or the values of an enum. */
  readonly closedParameters?: ReadonlySet<string>;
  /** Those whose pattern allows only a plain word, which cannot carry an injection. */
  readonly plainParameters?: ReadonlySet<string>;
  /** Absent if its code is not in view. */
  readonly reaches?: readonly Reach[];
  readonly unfollowed?: readonly Unfollowed[];
  /** What it runs, if that is in view. It shows that a tool with a new name is an old one. */
  readonly code?: Term;
  /** The settings of aclint's own enforcer, if its code or the code that calls it goes through one. */
  readonly guard?: Options;
  /** Where a saved list names it, if its code was found too. */
  readonly savedAt?: Place;
}

/** A test in code, and the outcome under which something is given. */
export interface Condition {
  readonly test: Term;
  readonly holds: boolean;
  readonly at?: Place;
}

/** An edge of the graph: an agent is given a tool or a server, or may hand off to another agent. */
export interface Grant<Target extends Node> {
  readonly to: Target;
  /** It is given if all the conditions of any one of these lists are met. With no `when`, it always is. */
  readonly when?: readonly (readonly Condition[])[];
  /** The settings of aclint's own enforcer, if calls go through it. */
  readonly guard?: Options;
  /** The settings that hold for this agent alone, such as those of a toolset on the way. */
  readonly options?: Options;
}

/** What a framework's agent class makes, a model call that has tools, an MCP server, or an MCP client. */
export interface Agent extends Node {
  /** Its own name, or else the variable or function that holds it. Never its file, so that a move is no change. */
  readonly name: string;
  readonly framework: string;
  readonly tools: readonly Grant<Tool>[];
  /** Its servers, and the toolkits and lists whose tools cannot be known. */
  readonly open: readonly Grant<OpenPlace>[];
  readonly handoffs: readonly Grant<Agent>[];
  /** Only a coding agent has these, in place of a list of tools. */
  readonly permissions?: Permissions;
}

/** How an MCP server is started or reached. Any part may hold a secret, so none is printed as it is. */
export interface McpServer {
  readonly name?: string;
  readonly command?: string;
  readonly args: readonly string[];
  readonly url?: string;
  /** Environment variables. */
  readonly env: Readonly<Record<string, string>>;
  readonly headers: Readonly<Record<string, string>>;
}

/** A place where the set of tools cannot be known, such as an MCP server. Its options are what feeds it. */
export interface OpenPlace extends Node {
  /** A clause that can be printed, and so holds no secret: `the tools of GmailToolkit are not known`. */
  readonly reason: string;
  /**
   * Identifies it in the diff and the baseline: `toolkit GmailToolkit`. It holds no secret, path, line or
   * local name, so that it survives a move or a refactor. Several places may share a key.
   */
  readonly key: string;
  /** The option of its agent that makes it, so that a change to both is told once. */
  readonly option?: string;
  /** For an MCP server, what is known of its settings. The diff compares those of servers with one key. */
  readonly server?: McpServer;
  /** Whether the server is named in an MCP client's settings, and not in code or in a workflow. */
  readonly inSettings?: boolean;
  /** The gateway lets only a contract's tools through, and its agent has those among its own. */
  readonly isListed?: boolean;
  /** No client loads its file, and the file's path says that it is an example. */
  readonly isExample?: boolean;
  /** Its file was not read to the end, so any edit to that file may add tools. */
  readonly isUnread?: boolean;
  /** The calls that it stands for and that were not followed to their end. Their text may hold a secret. */
  readonly unfinished?: readonly (Place & { readonly text: string })[];
}

/** What a reader or a search found. Each edge leads to one of these nodes, and two nodes may share a name. */
export interface Inventory {
  readonly agents: readonly Agent[];
  readonly tools: readonly Tool[];
  readonly open: readonly OpenPlace[];
}

/** Where a coding agent's rules and other settings are written. */
export const placesIn = (permissions: Permissions | undefined): Place[] =>
  permissions
    ? [
        ...permissions.rules,
        ...permissions.levels.values(),
        ...permissions.commands,
        ...permissions.flaws,
      ].flatMap(({ at }) => at ?? [])
    : [];

/** A node's own file, those of a coding agent's settings, and those that a tool's code goes through to what it reaches. */
export const filesOf = ({
  file,
  reaches = [],
  permissions,
}: Place & Pick<Tool, "reaches"> & Pick<Agent, "permissions">): string[] => [
  file,
  ...placesIn(permissions).map((place) => place.file),
  ...reaches
    .flatMap(({ via, injections }) => [...via, ...injections.flatMap(({ steps }) => steps)])
    .map((step) => step.file),
];

/** Whether an enforcer with these settings may let every call through, and only report. */
export const observes = (guard: Options) => (guard.get("observe")?.value ?? "false") !== "false";

/** A filter may keep a thing out on every way. */
export const isGiven = ({ when }: Grant<Node>) => when?.length !== 0;

/** The key of the open place for a file that cannot be read in full. */
export const UNPARSED = "unparsed";

export const merged = (inventories: readonly Partial<Inventory>[]): Inventory => ({
  agents: inventories.flatMap(({ agents = [] }) => agents),
  tools: inventories.flatMap(({ tools = [] }) => tools),
  open: inventories.flatMap(({ open = [] }) => open),
});
