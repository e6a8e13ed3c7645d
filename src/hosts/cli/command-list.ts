/** By job, as `--help` shows them. All but `lint` and `validate` are the default export of a file in commands/. */
export const COMMAND_GROUPS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Start from an agent": {
    "agents list": "List the agents in a folder, and what each can do",
    "tools list": "List the tools that the agents in a folder can call",
    "mcp list": "Print the tools of an MCP server",
    init: "Write a starting contract, or draft one from an agent's tools",
  },
  "Check and compare": {
    lint: "Check contracts against the schema, the rules and the code (the default)",
    validate: "Check syntax and schema only",
    explain: "Say what a rule checks and why, or list the rules",
    diff: "Show what authority a change adds or removes",
  },
  "Enforce and approve": {
    "mcp run": "Put an MCP server behind a contract",
    "approvals list": "List the tool calls that wait for a person",
    "approvals show": "Show one request, with its exact arguments",
    "approvals approve": "Let a waiting call run once",
    "approvals reject": "Refuse a waiting call",
    approve: "Sign an approval for one action",
  },
  "Audit and test": {
    trace: "Check an audit file or a trace against a contract",
    falsify: "Try to prove the guard and the enforcer false",
  },
  "Sign and guard messages": {
    "identity new": "Create a signing identity",
    "identity show": "Show the identity's id and public key",
    "webhook serve": "Run a guarded Beacon inbox",
    "webhook send": "Sign an envelope and post it",
    "udp listen": "Receive guarded envelopes over UDP",
    "udp send": "Sign an envelope and send it over UDP",
  },
};

/** Each command's name and summary. */
export const COMMANDS = Object.values(COMMAND_GROUPS).flatMap((group) => Object.entries(group));

/** The commands that begin with a word, such as `mcp list` and `mcp run`. */
export const familyOf = (word: string) => COMMANDS.filter(([name]) => name.split(" ")[0] === word);

/** The command that the arguments begin with, if any. */
export const commandIn = (args: readonly string[]) =>
  COMMANDS.find(([name]) => name.split(" ").every((word, index) => word === args[index]));

export const isHelpFlag = (arg: string | undefined) => arg === "--help" || arg === "-h";
