import type { Span } from "../base/source/node.js";

/**
 * What a call can do. `read` changes nothing outside the conversation, `destructive` deletes, cancels,
 * overwrites or runs arbitrary code, and `write` is any other change.
 */
export type Effect = "read" | "write" | "destructive" | "unknown";

/** Where something was written. The path is absolute, and the span does not count a BOM. */
export interface Place {
  readonly file: string;
  readonly span: Span;
}

/** An effect and the reason for it. */
export interface Classification {
  readonly effect: Effect;
  /** A few words that a person can check: `readOnlyHint`, `HTTP DELETE`, `"shell"`. */
  readonly evidence?: string;
  /**
   * The effect comes from a hint or an operation, and not from words or from the tool's body. The diff
   * compares only these, so that editing a description or a body is no change.
   */
  readonly stated?: boolean;
}

/** Whoever connects to an MCP server gets every tool, so all of a package's servers count as one agent. */
export const MCP_CLIENTS = "MCP clients";

export interface Agent {
  /** Its own name, or else the variable or function that holds it. Never its file, so that a move is no change. */
  readonly name: string;
  /** Where it is given its list, which tells namesakes apart. None if each tool is declared on it separately. */
  readonly at?: Place;
}

/** Something that a model can call. It is placed on its name, or on the smallest text that stands for it. */
export interface Tool extends Place, Classification {
  /** As the model sees it. */
  readonly name: string;
  /** A short id: `mcp`, `vercel-ai`, `n8n`. */
  readonly framework: string;
  /** What holds a call until a person agrees, such as `needsApproval`. Its absence proves nothing. */
  readonly approval?: string;
  /** Whether code decides for each call if it is held, as when `needsApproval` is a function. */
  readonly approvalIsConditional?: boolean;
  /** The agents that are given it; none if it is only seen defined. */
  readonly agents: readonly Agent[];
  /** What the diff compares as a whole: an entry of a saved tool list, or an n8n node's type and operation. */
  readonly definition?: unknown;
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
  /** A client's other settings for it, such as `cwd` and `autoApprove`. */
  readonly other?: Readonly<Record<string, unknown>>;
}

/** A place where the set of tools cannot be known. */
export interface OpenPlace extends Place {
  /** A clause that can be printed, and so holds no secret: `the tools of GmailToolkit are not known`. */
  readonly reason: string;
  /**
   * Identifies it in the diff and the baseline: `toolkit GmailToolkit`. It holds no secret, path, line or
   * local name, so that it survives a move or a refactor. Several places may share a key.
   */
  readonly key: string;
  /** For an MCP server, what is known of its settings. The diff compares those of servers with one key. */
  readonly server?: McpServer;
  /** Whether the server is named in an MCP client's settings, and not in code or in a workflow. */
  readonly inSettings?: boolean;
}

/** What a reader or a search found. Two tools may share a name. */
export interface Inventory {
  readonly tools: readonly Tool[];
  readonly open: readonly OpenPlace[];
}

/** The key of the open place for a file that cannot be read in full. */
export const UNPARSED = "unparsed";

export const merged = (inventories: readonly Inventory[]): Inventory => ({
  tools: inventories.flatMap(({ tools }) => tools),
  open: inventories.flatMap(({ open }) => open),
});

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
  /** What holds a call until a person agrees. Its absence proves nothing. */
  readonly approval?: string;
  /** What a contract's table binds it to, or `false` if the table refuses it. */
  readonly action?: string | false;
}

/** The same as `aclint tools list --format json` prints. */
export interface ToolList {
  readonly tools: ListedTool[];
  /** Places where the set of tools cannot be known. */
  readonly open: { readonly file: string; readonly line: number; readonly reason: string }[];
}
