// The OpenAI Agents SDK. Its types are described here, so that it is no dependency.
import { randomUUID } from "node:crypto";
import { isList } from "../../base/data.js";
import type { ContractEnforcer } from "../../enforce/enforcer.js";
import {
  ApprovalPendingError,
  ContractViolationError,
  GuardrailViolationError,
} from "../../enforce/errors.js";
import { userOf } from "../../enforce/options.js";
import { type CallDetails, invokeCheckingParsed } from "./parsed-input.js";
import { copyWith, hiddenKey, HOSTED, type ToolCall, ToolGuard } from "./tool-guard.js";

/**
 * The options of `guardTools`.
 *
 * @example
 * const options: GuardToolsOptions<Session> = { user: (session) => session.userId, waitMs: 60_000 };
 */
export interface GuardToolsOptions<Context = unknown> {
  /** Who is chatting, or how to read that from the run's context. One user cannot answer another's request. */
  readonly user?: string | ((context: Context) => string | undefined);
  /** How long a call waits for an approver outside the chat. By default it does not wait. */
  readonly waitMs?: number;
}

interface RunContext {
  readonly context: unknown;
  isToolApproved(call: { toolName: string; callId: string }): boolean | undefined;
  /** Private to the SDK. */
  _toJSONForRunState?(agentKeys: { get(): string }): { approvalInvocations?: { invocations: object }[] };
}

interface FunctionTool {
  readonly type: string;
  readonly name: string;
  readonly deferLoading?: boolean;
  readonly outputSchema?: unknown;
  readonly errorFunction?:
    ((runContext: RunContext, error: unknown, details?: CallDetails) => unknown) | null;
  readonly needsApproval: (runContext: RunContext, input: unknown, callId?: string) => Promise<boolean>;
  readonly invoke: (runContext: RunContext, input: string, details?: CallDetails) => Promise<unknown>;
}

/**
 * Copies an agent's function tools so that each call goes through the contract's tool table.
 * A denial becomes the tool's output, which the model reads. A held call interrupts the run for approval.
 *
 * @example
 * const agent = new Agent({ name: "support", tools: guardTools(enforcer, [lookUp, refund]) });
 *
 * @throws ContractValidationError if the table is missing or malformed, or lacks one of the tools.
 * @throws TypeError if a tool is hosted or is not a function tool, since it cannot be gated.
 */
export function guardTools<Tool extends { readonly type: string; readonly name: string }, Context = unknown>(
  enforcer: ContractEnforcer,
  tools: readonly Tool[],
  options: GuardToolsOptions<Context> = {},
): Tool[] {
  const guard = new ToolGuard(enforcer, options);
  if (!isList(tools)) throw new TypeError("guardTools needs a list of tools");
  const names = tools.map(({ name }) => name);
  guard.checkTools(
    tools.map(({ type, name }, index) => ({ name, obstacle: obstacleOf(type, names.indexOf(name) < index) })),
  );
  const { user } = options as GuardToolsOptions;
  const fixedUser = typeof user === "function" ? undefined : userOf(options);
  const userIn = ({ context }: RunContext) => (typeof user === "function" ? user(context) : fixedUser);
  return tools.map((tool) => guardTool(guard, tool as Tool & FunctionTool, userIn) as Tool & FunctionTool);
}

function obstacleOf(type: string, isRepeated: boolean): string | undefined {
  if (type === "hosted_tool") return HOSTED;
  if (type !== "function") return `is a ${type} tool, not a function tool`;
  // Namespaces allow this, and an approval for one would then run the other.
  return isRepeated ? "is the name of two tools, which the table cannot tell apart" : undefined;
}

function guardTool(
  guard: ToolGuard,
  tool: FunctionTool,
  userIn: (runContext: RunContext) => string | undefined,
): FunctionTool {
  const { name } = tool;
  const key = approvalKeyOf(tool);

  async function needsApproval(runContext: RunContext, args: unknown, callId = "") {
    const toolAsks = () => tool.needsApproval(runContext, args, callId);
    // The SDK asks again when a saved run comes back with a yes. That must not open a request of its own.
    if (isApproved(runContext, key, callId)) return toolAsks();
    return guard.shouldAsk({ tool: name, args, callId, user: userIn(runContext) }, toolAsks);
  }

  async function invoke(runContext: RunContext, input: string, details?: CallDetails) {
    const callId = details?.toolCall?.callId ?? "";
    const call: ToolCall = { tool: name, args: JSON.parse(input), callId, user: userIn(runContext) };
    const run = () =>
      invokeCheckingParsed(
        () => tool.invoke(runContext, input, details),
        { args: call.args, details },
        (parsed) => checkParsed(runContext, call, parsed),
      );
    try {
      details?.signal?.throwIfAborted();
      if (hasOwnYes(runContext, key, callId)) await guard.acceptYes(call);
      return await guard.calls.call(name, call.args, run, {
        user: call.user,
        waitMs: guard.waitMs,
        signal: details?.signal,
      });
    } catch (error) {
      if (!isDenial(error)) throw error;
      // An output with a schema cannot be a sentence, so the tool's own function shapes it.
      return tool.outputSchema && tool.errorFunction
        ? tool.errorFunction(runContext, error, details)
        : error.message;
    }
  }

  /** The model's arguments were allowed. What a schema has made of them may need nothing more. */
  async function checkParsed(runContext: RunContext, { args, callId, user }: ToolCall, parsed: unknown) {
    const { decision, error } = guard.calls.preview(name, parsed);
    if (decision === "DENIED") {
      // A preview logs nothing. Making the call, with nothing to run, logs its denial.
      await guard.calls.call(name, parsed, () => undefined, { user });
      throw error;
    }
    const isHeldAnew = error && error.message !== guard.calls.preview(name, args).error?.message;
    const toolAsks =
      !isApproved(runContext, key, callId) && (await tool.needsApproval(runContext, parsed, callId));
    if (!isHeldAnew && !toolAsks) return;
    const [why, code] = [
      "changes these arguments into ones that need an approval",
      "APPROVAL_REFUSED",
    ] as const;
    await guard.calls.refuse(name, `has a schema that ${why}`, { args: parsed, user, code });
    throw new ContractViolationError(
      `The tool did not run: its schema ${why}. Call it again with each value in its final form, or tell the user.`,
      { code },
    );
  }

  // The SDK interrupts for JSON that does not parse once `needsApproval` is a function, so add one only if needed.
  return copyWith(tool, guard.canHold(name) ? { invoke, needsApproval } : { invoke });
}

const isDenial = (error: unknown): error is Error =>
  [ContractViolationError, GuardrailViolationError, ApprovalPendingError].some(
    (kind) => error instanceof kind,
  );

/** The name that the SDK keeps a tool's approvals under. */
function approvalKeyOf(tool: FunctionTool): string {
  const namespace = hiddenKey(tool, "functionToolNamespace");
  if (namespace) return JSON.stringify(["namespaced", Reflect.get(tool, namespace), tool.name]);
  return tool.deferLoading ? JSON.stringify(["deferred_top_level", tool.name]) : tool.name;
}

/** The SDK's answer, which `alwaysApprove` makes true for every later call. */
function isApproved(runContext: RunContext, key: string, callId: string): boolean {
  return runContext.isToolApproved({ toolName: key, callId }) === true;
}

/** Whether the user said yes to this very call. */
function hasOwnYes(runContext: RunContext, key: string, callId: string): boolean {
  if (!isApproved(runContext, key, callId)) return false;
  if (!isApproved(runContext, key, randomUUID())) return true;
  // After `alwaysApprove`, only this private record says which calls were answered. Without it, none counts.
  const answered = runContext._toJSONForRunState?.({ get: () => "any" }).approvalInvocations ?? [];
  return answered.some(({ invocations }) => Object.hasOwn(invocations, callId));
}
