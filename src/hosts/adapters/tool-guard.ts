// What the adapters share: the checks at set-up, and a call's way through a framework's approval flow.
import { refuseUnknown } from "../../base/options/plain-data.js";
import { quote } from "../../base/text/escape.js";
import { listed } from "../../base/text/phrases.js";
import { TABLE_KEY } from "../../contract/model.js";
import type { Decision } from "../../enforce/calls/decisions.js";
import type { RunningCall } from "../../enforce/calls/running-call.js";
import type { ContractEnforcer } from "../../enforce/enforcer.js";
import { ContractValidationError } from "../../enforce/errors.js";
import { waitOf } from "../../enforce/options.js";
import type { ChatCall, ToolCalls } from "../../enforce/tool-calls/tool-calls.js";

/** One call, as the framework's hooks see it. */
export interface ToolCall extends Pick<ChatCall, "written"> {
  readonly tool: string;
  readonly args: unknown;
  readonly callId: string;
  readonly user: string | undefined;
}

/** A tool that is given to `guardTools`, and why it cannot be gated if that is so. */
interface Candidate {
  readonly name: string;
  readonly obstacle: string | undefined;
}

export const HOSTED = "is hosted: the model's provider runs it";

export class ToolGuard {
  readonly calls: ToolCalls;
  readonly waitMs: number;

  constructor(enforcer: ContractEnforcer, options: { readonly waitMs?: number }) {
    const calls = (enforcer as Partial<ContractEnforcer> | undefined)?.toolCalls;
    if (!calls) throw new TypeError("guardTools needs a ContractEnforcer first; did you forget to await it?");
    refuseUnknown(options, ["user", "waitMs"]);
    this.calls = calls;
    this.waitMs = waitOf(options);
  }

  /** Throws unless every tool can be gated and is in the table. */
  checkTools(tools: readonly Candidate[]): void {
    const obstacles = tools.flatMap(({ name, obstacle }) => (obstacle ? [`${quote(name)} ${obstacle}`] : []));
    if (obstacles.length > 0) {
      throw new TypeError(
        `a tool cannot be gated: ${obstacles.join("; ")}. To let it run with no check, add it beside the guarded tools`,
      );
    }
    const message = this.calls.tableError ?? this.#lackOf(tools);
    if (message === undefined) return;
    if (!this.calls.observes) throw new ContractValidationError(message);
    this.calls.warn({ code: "OBSERVING", severity: "high", message: `guardTools would throw: ${message}` });
  }

  #lackOf(tools: readonly Candidate[]): string | undefined {
    const names = tools.flatMap(({ name }) => (this.calls.statusOf(name) === "unknown" ? quote(name) : []));
    if (names.length === 0) return undefined;
    return `the contract's tool table lacks ${listed(names, "and")}; under ${TABLE_KEY}.tools, bind each tool to an action, or to false to refuse it`;
  }

  /** What will become of a call, unless an approval or a limit changes that. */
  outlookOf({ tool, args, user }: ToolCall): Decision["decision"] {
    return this.calls.observes ? "ALLOWED" : this.calls.preview(tool, args, user).decision;
  }

  /** Whether any call of the tool could need an approval. */
  canHold(tool: string): boolean {
    const { policy } = this.calls;
    const bound = policy.bindingOf(tool);
    if ("decision" in bound || this.calls.observes) return false;
    // Draft mode holds calls that no approval covers.
    return policy.approvalsOf(bound.declarations).length > 0 || policy.decide(bound).decision === "PENDING";
  }

  /** Stores a request if the contract holds a new call. Only an answer with this call's id can settle it. */
  hold({ tool, args, ...options }: ToolCall): ReturnType<ToolCalls["hold"]> {
    return this.calls.hold(tool, args, options);
  }

  /** Whether to pause a new call and ask the user. `toolAsks` is the tool's own `needsApproval`. */
  async shouldAsk(call: ToolCall, toolAsks: () => unknown): Promise<boolean> {
    if (this.outlookOf(call) === "DENIED") return false;
    const asks = Boolean(await toolAsks());
    return (await this.hold(call)).mayAnswer || asks;
  }

  /** Decides a call, with the user's yes to it if there is one. Throws unless the tool may run now. */
  begin(call: ToolCall, hasYes: boolean, signal: AbortSignal | undefined): Promise<RunningCall> {
    const { tool, args, callId, user, written } = call;
    const chat = { written, yesTo: hasYes ? callId : undefined };
    return this.calls.begin(tool, args, { user, waitMs: this.waitMs, signal }, chat);
  }
}

/** Like a spread, but it keeps the hidden properties that the frameworks put on a tool. */
export function copyWith<Original extends object>(original: Original, changes: Partial<Original>): Original {
  return Object.create(Object.getPrototypeOf(original) as object | null, {
    ...Object.getOwnPropertyDescriptors(original),
    ...Object.getOwnPropertyDescriptors(changes),
  }) as Original;
}
