/** What a coding agent may do, in terms that are the same for every such agent. */
import { someOf } from "../../base/text/phrases.js";
import type { Place } from "../place.js";

/**
 * What a rule is about: how to say it with a target, and with any target. The first five are the agent's calls.
 * The list shows them in this order, which is that of their harm.
 */
export const ACTIONS = {
  run: ["run {}", "run any command"],
  edit: ["edit {}", "edit any file"],
  fetch: ["fetch from {}", "fetch any URL"],
  use: ["use {}", "use any other tool"],
  read: ["read {}", "read any file"],
  have: ["have {} among its tools", "have every tool"],
  delegate: ["delegate to {}", "delegate to any sub-agent"],
  escape: ["run {} outside its sandbox", "run any command outside its sandbox"],
  enter: ["work in {}", "work in any folder"],
  "sandbox-write": ["write to {} from its sandbox", "write anywhere from its sandbox"],
  "sandbox-read": ["read {} from its sandbox", "read anywhere from its sandbox"],
  connect: ["connect to {}", "connect to any host"],
  load: ["load {}", "load any plugin or server"],
  trust: ["trust the settings in {}", "trust the settings of any folder"],
  admit: ["be started by {}", "be started by anyone"],
  start: ["start on {}", "start on any event"],
  hear: ["be prompted with {}", "be prompted with any text of its event"],
  token: ["use a token with {}", "use a token with every permission"],
  secret: ["hold the secret {}", "hold every secret"],
  login: ["use the login of {}", "use any login"],
  label: ["choose {} in an output", "choose any value in an output"],
  output: ["have its workflow do {}", "have its workflow do anything"],
} as const;
export type Action = keyof typeof ACTIONS;

export const CALLS: readonly Action[] = ["run", "edit", "fetch", "use", "read"];

/** From narrow to wide. Where no rule speaks, the mode or the user's own settings decide, so that lies between. */
export const DECISIONS = ["deny", "ask", "unset", "allow"] as const;
export type Decision = (typeof DECISIONS)[number];

/** What a rule matches. */
export interface Target {
  readonly action: Action;
  /** It matches what any of these does. They may hold a secret. */
  readonly patterns: readonly string[];
  /** As much of it as can be printed. None if it matches everything. */
  readonly text?: string;
  /** For an entry in a list of tools, the kinds of call that it makes. If absent, it may make any. */
  readonly calls?: readonly Action[];
}

export interface Rule extends Target {
  readonly decision: Decision;
  /** The first rule that matches decides, and the lowest `order` comes first. */
  readonly order: number;
  /** None for an agent's own defaults. */
  readonly at?: Place;
}

/** A setting whose values go from narrow to wide, such as a mode or a switch. */
export interface Level {
  /** How much wider it is than when nothing sets it. */
  readonly rank: number;
  readonly value: string;
  /** What it lets the agent do unasked, where no rule speaks. */
  readonly allows: readonly Action[];
  /** The kinds of call for which it leaves a sub-agent no tool. */
  readonly withholds?: readonly Action[];
  /** It holds for a sub-agent even if that sets its own. */
  readonly bindsSubAgents?: boolean;
  readonly at: Place;
}

/** A hook, or other code that the agent starts by itself. */
export interface Command {
  /** What starts it: `PreToolUse hook`. */
  readonly trigger: string;
  /** What it runs, and the rest of its definition. Both may hold a secret. */
  readonly code: string;
  readonly settings: string;
  /** It can stop a call. */
  readonly blocks: boolean;
  /** It only asks a model. */
  readonly isPrompt: boolean;
  /** A digest of each script of the repository that it runs, by the script's path. */
  readonly scripts: ReadonlyMap<string, string>;
  readonly at: Place;
}

/** Something that looks like a limit, and is none. */
export interface Flaw {
  readonly message: string;
  readonly help: string;
  readonly at: Place;
}

/** `settings` is a project's own agent. A command is a `skill`. */
export type Role = "settings" | "sub-agent" | "skill" | "workflow";

export interface Permissions {
  readonly role: Role;
  /** The folder that the agent is started in. */
  readonly home: string;
  readonly rules: readonly Rule[];
  /** By a name that can be printed, and that is the same under a key's former name. */
  readonly levels: ReadonlyMap<string, Level>;
  readonly commands: readonly Command[];
  /** In a workflow, the terms that must all hold for it to run. */
  readonly conditions: ReadonlyMap<string, Place>;
  readonly flaws: readonly Flaw[];
  readonly isSandboxed: boolean;
  /** It is there even with no settings, so to delete those takes its limits away. */
  readonly isBuiltIn: boolean;
  /** What holds where its own settings are silent: its parent's, or the agent's defaults. */
  readonly base?: Inherited;
}

export type Inherited = Pick<Permissions, "rules" | "levels" | "base">;

/** `run "a" and "b"`, or `run any command`. */
export const phraseOf = (action: Action, targets?: string) =>
  targets === undefined ? ACTIONS[action][1] : ACTIONS[action][0].replace("{}", () => targets);

/** Rules that were cut short may read the same, and each of them still counts. */
export function someRules(texts: readonly string[]): string {
  const repeated = texts.filter((text, index) => text.endsWith("…") && texts.indexOf(text) < index);
  return someOf([...new Set(texts), ...repeated]);
}
