/** The lists in their public form. They stand apart, so that the package's types need none of the finder's. */
import type { Action, Role } from "./coding/permissions.js";
import type { Capability, Effect, Stake } from "./model.js";

/** A call that a tool may make, and that gives it a capability. */
export interface ListedReach {
  readonly capability: Capability;
  readonly file: string;
  readonly line: number;
  /** The tool's arguments that decide the command, the code, the query, the path or the host. */
  readonly arguments: string[];
  /** The command goes through a shell. */
  readonly shell?: true;
  /** The host of a request, if the code fixes it. */
  readonly host?: string;
}

export interface FileAndLine {
  readonly file: string;
  readonly line: number;
}

interface ListedPlace extends FileAndLine {
  readonly reason: string;
}

/** `approval` holds every call, and `condition` some. `allow_if` denies some. */
export type ContractLimit = "approval" | "condition" | "allow_if";

/** From the worst. */
export const DANGERS = ["critical", "high", "medium", "low"] as const;
export type Danger = (typeof DANGERS)[number];

/** A tool as the library and `--format json` give it. */
export interface ListedTool {
  /** As the model sees it. */
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly framework: string;
  readonly effect: Effect;
  /** Why it has that effect: a hint, an operation, an HTTP method or a word. */
  readonly evidence?: string;
  /** Why a write matters more than most, if its words say. */
  readonly stake?: Stake;
  /** What holds a call until a person agrees. Its absence proves nothing. */
  readonly approval?: string;
  /** What a contract's table binds it to, or `false` if the table refuses it. */
  readonly action?: string | false;
  /** What that contract does about its calls, if it does not simply allow them. */
  readonly limit?: ContractLimit;
  /** The names of the agents that are directly given it. */
  readonly agents: string[];
  readonly reaches: ListedReach[];
  /** Where its code could not be followed, so that it may reach more. */
  readonly unfollowed?: ListedPlace[];
}

/** The same as `aclint tools list --format json` prints. */
export interface ToolList {
  readonly tools: ListedTool[];
  /** Places where the set of tools cannot be known. */
  readonly open: ListedPlace[];
}

export interface ListedPermissions {
  readonly role: Role;
  readonly sandboxed: boolean;
  /** What it may do without asking, the broadest first. With no `target`, it is all of that kind. */
  readonly allowed: {
    readonly action: Action;
    readonly target?: string;
    readonly file: string;
    readonly line: number;
  }[];
  /** What looks like a limit, and is none. */
  readonly flaws: ListedPlace[];
  /** Its hooks, and whatever else it starts by itself. */
  readonly commands: { readonly trigger: string; readonly file: string; readonly line: number }[];
}

export interface ListedAgent {
  readonly name: string;
  readonly framework: string;
  readonly file: string;
  readonly line: number;
  /** The names of what it is directly given. A server that has no name is called "unnamed". */
  readonly tools: string[];
  readonly servers: string[];
  readonly handoffs: string[];
  /** By the worst that it, or an agent that it hands off to, can do with nothing to hold it. */
  readonly danger: Danger;
  readonly why: string;
  /** Only for a coding agent. */
  readonly permissions?: ListedPermissions;
}

/** The same as `aclint agents list --format json` prints. */
export interface AgentList extends ToolList {
  readonly agents: ListedAgent[];
}
