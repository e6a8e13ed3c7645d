// An OpenAI Agents tool parses its JSON inside `invoke`, where a schema can trim, convert or fill in values.
// So the arguments that run can differ from the ones that the enforcer saw.
import { isDeepStrictEqual } from "node:util";
import { hiddenKey } from "./tool-guard.js";

export interface CallDetails {
  readonly toolCall?: { readonly callId: string };
  signal?: AbortSignal;
  [hook: symbol]: ((parsed: unknown) => void) | undefined;
}

/** The runner puts a function under this symbol, and a tool calls it between parsing and running. */
const PARSED_INPUT_HOOK = "openai.agents.functionToolParsedInputCallback";

/** Calls `invoke`. If the tool parses `args` into something else, it runs only once `check` has passed that. */
export async function invokeCheckingParsed(
  invoke: () => Promise<unknown>,
  { args, details }: { args: unknown; details: CallDetails | undefined },
  check: (parsed: unknown) => Promise<void>,
): Promise<unknown> {
  const hook = details && hiddenKey(details, PARSED_INPUT_HOOK);
  if (!details || !hook) return invoke();

  const { signal, [hook]: runnersHook } = details;
  // The hook cannot wait for `check`, so it stops the tool, which is then invoked again.
  const changed = new ArgumentsChanged();
  details[hook] = (parsed) => {
    if (isDeepStrictEqual(parsed, args)) return runnersHook?.(parsed);
    changed.parsed = parsed;
    // A tool hands any error to its `errorFunction`, except the reason for an abort.
    details.signal = AbortSignal.abort(changed);
    throw changed;
  };
  try {
    return await invoke();
  } catch (error) {
    if (error !== changed) throw error;
  } finally {
    Object.assign(details, { signal, [hook]: runnersHook });
  }
  await check(changed.parsed);
  signal?.throwIfAborted();
  return invoke();
}

class ArgumentsChanged extends Error {
  parsed: unknown;
}
