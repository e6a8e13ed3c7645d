// The Vercel AI SDK, versions 6 and 7. Its types are described here, so that it is no dependency.
import { types } from "node:util";
import { isMap } from "../../base/data.js";
import {
  isAsyncGeneratorFunction,
  isAsyncIterable,
  streamAndRecord,
} from "../../enforce/calls/running-call.js";
import type { ContractEnforcer } from "../../enforce/enforcer.js";
import { userOf } from "../../enforce/options.js";
import { pauseTimeout } from "./pause-timeout.js";
import { copyWith, HOSTED, type ToolCall, ToolGuard } from "./tool-guard.js";

/**
 * The options of `guardTools`.
 *
 * @example
 * const options: GuardToolsOptions = { user: session.userId, waitMs: 60_000 };
 */
export interface GuardToolsOptions {
  /** Who is chatting. One user cannot answer another's request, and each has their own cadence. */
  readonly user?: string;
  /** How long a call waits for an approver outside the chat. By default it does not wait. */
  readonly waitMs?: number;
}

interface Part {
  readonly type: string;
  readonly toolCallId?: string;
  readonly approvalId?: string;
  readonly approved?: boolean;
}

interface Message {
  readonly role: string;
  readonly content: string | readonly Part[];
}

interface CallOptions {
  readonly toolCallId: string;
  readonly messages?: readonly Message[];
  readonly abortSignal?: AbortSignal;
}

interface Tool {
  readonly type?: string;
  readonly isProviderExecuted?: boolean;
  readonly execute?: (input: unknown, options: CallOptions) => unknown;
  readonly needsApproval?: boolean | ((input: unknown, options: CallOptions) => unknown);
  readonly onInputAvailable?: (options: CallOptions & { input: unknown }) => unknown;
  /** In version 7, `bind` makes the tool that really runs. */
  readonly experimental_toolCaller?: { readonly bind?: (tools: object) => Tool };
}

/**
 * Copies a set of AI SDK tools so that each call goes through the contract's tool table.
 * A denial becomes the tool's error, which the model reads. A held call pauses for the user's approval.
 *
 * @example
 * const result = streamText({ model, prompt, tools: guardTools(enforcer, { lookUp, refund }) });
 *
 * @throws ContractValidationError if the table is missing or malformed, or lacks one of the tools.
 * @throws TypeError if a tool cannot be gated, as when it is hosted or has no `execute`.
 */
export function guardTools<Tools extends object>(
  enforcer: ContractEnforcer,
  tools: Tools,
  options: GuardToolsOptions = {},
): Tools {
  const guard = new ToolGuard(enforcer, options);
  const user = userOf(options);
  if (!isMap(tools) || types.isPromise(tools))
    throw new TypeError("guardTools needs an object of tools by name");
  // `{ refund: isAdmin ? refund : undefined }` has no tool of that name.
  const entries = Object.entries(tools as Record<string, Tool | undefined>).flatMap(([name, tool]) =>
    tool ? [{ name, tool, obstacle: obstacleOf(tool) }] : [],
  );
  guard.checkTools(entries);
  const guarded = entries.map(({ name, tool }) => [name, guardTool(guard, name, tool, user)]);
  return Object.fromEntries(guarded) as Tools;
}

const isCaller = (value: unknown) => isMap(value) && typeof value.bind === "function";

function obstacleOf(tool: Tool): string | undefined {
  if (tool.isProviderExecuted || (tool.type === "provider" && !tool.execute)) return HOSTED;
  if (!tool.execute) return "has no execute function: something else runs it";
  // These two go by shape, so that they still hold when the SDK renames a part.
  if (Object.getOwnPropertySymbols(tool).some(({ description }) => description?.startsWith("vercel.ai.")))
    return "is the SDK's own: the SDK replaces its execute function";
  const binds = (key: PropertyKey) => key !== "experimental_toolCaller" && isCaller(Reflect.get(tool, key));
  return Reflect.ownKeys(tool).some(binds)
    ? "binds another tool, in a way that aclint does not know"
    : undefined;
}

/** Each step's signal, by its messages. Version 7 gives `execute` another, with the tool's timeout added. */
const steps = new WeakMap<object, { readonly signal: AbortSignal | undefined }>();

function guardTool(guard: ToolGuard, name: string, tool: Tool, user: string | undefined): Tool {
  const callOf = (args: unknown, { toolCallId }: CallOptions): ToolCall => ({
    tool: name,
    args,
    callId: toolCallId,
    user,
  });

  /** Decides the call, and gives a function that runs it. */
  async function begin(input: unknown, options: CallOptions) {
    const step = options.messages && guard.waitMs > 0 ? steps.get(options.messages) : undefined;
    const resume = step && pauseTimeout(options.abortSignal, step.signal);
    const signal = step ? step.signal : options.abortSignal;
    const { args, finish } = await guard.begin(callOf(input, options), endsWithYes(options), signal);
    const toolOptions = resume ? { ...options, abortSignal: resume() } : options;
    return { run: () => tool.execute?.(args, toolOptions), finish };
  }
  async function execute(input: unknown, options: CallOptions) {
    const { run, finish } = await begin(input, options);
    let status: "succeeded" | "failed" = "failed";
    try {
      const output = await finalOutput(run());
      // An MCP tool returns its error.
      if (!isMap(output) || output.isError !== true) status = "succeeded";
      return output;
    } finally {
      await finish(status);
    }
  }
  async function* stream(input: unknown, options: CallOptions) {
    const { run, finish } = await begin(input, options);
    yield* streamAndRecord(run, finish);
  }

  const { experimental_toolCaller: caller } = tool;
  const bind = caller?.bind?.bind(caller);
  return copyWith(tool, {
    // The SDK must be given an iterable at once, before the tool may be called to see what it returns.
    execute: isAsyncGeneratorFunction(tool.execute) ? stream : execute,
    // Only a model's own call gets here, and it does even when version 7's `toolApproval` replaces `needsApproval`.
    async onInputAvailable(options) {
      if (options.messages) steps.set(options.messages, { signal: options.abortSignal });
      await tool.onInputAvailable?.(options);
      await guard.hold(callOf(options.input, options));
    },
    async needsApproval(input, options) {
      const toolAsks = () =>
        typeof tool.needsApproval === "function" ? tool.needsApproval(input, options) : tool.needsApproval;
      if (!lastToolParts(options).some(isResponse)) return guard.shouldAsk(callOf(input, options), toolAsks);
      // The call came back from the client with an answer, so it must not open a request of its own.
      return Boolean(await toolAsks()) || guard.outlookOf(callOf(input, options)) !== "ALLOWED";
    },
    ...(bind && {
      experimental_toolCaller: { ...caller, bind: (tools) => guardTool(guard, name, bind(tools), user) },
    }),
  });
}

/** An ordinary function may return a stream too. The SDK takes a stream's last value as the output. */
async function finalOutput(result: unknown): Promise<unknown> {
  if (!isAsyncIterable(result)) return result;
  let last: unknown;
  for await (last of result);
  return last;
}

const partsOf = ({ content }: Message) => (typeof content === "string" ? [] : content);
const isResponse = ({ type }: Part) => type === "tool-approval-response";

/** The SDK resumes calls from the answers in the last message, and only from those. */
function lastToolParts({ messages }: CallOptions): readonly Part[] {
  const last = messages?.at(-1);
  return last?.role === "tool" ? partsOf(last) : [];
}

/** Whether the history ends with the user's yes to this call, and no result for it yet. */
function endsWithYes(options: CallOptions): boolean {
  const { messages = [], toolCallId } = options;
  const parts = lastToolParts(options);
  const responses = parts.filter(isResponse);
  const isFor = (type: string) => (part: Part) => part.type === type && part.toolCallId === toolCallId;
  if (responses.length === 0 || parts.some(isFor("tool-result"))) return false;
  const requests = messages.flatMap(partsOf).filter(isFor("tool-approval-request"));
  const approvalIds = new Set(requests.map(({ approvalId }) => approvalId));
  return responses.find(({ approvalId }) => approvalIds.has(approvalId))?.approved === true;
}
