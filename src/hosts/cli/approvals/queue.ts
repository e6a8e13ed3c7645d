// What the four `aclint approvals` commands share: their flags, the store, and finding a request.
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { quote } from "../../../base/text/escape.js";
import { type OpenRequest, RequestQueue } from "../../../enforce/requests/request-queue.js";
import { openState, stateFolder, type StateFlags } from "../state.js";

export const QUEUE_FLAGS = {
  state: { value: "DIR", help: "The agent's LMDB folder (default: state in ACLINT_HOME)" },
  redis: { value: "URL", help: "The agent's Redis server" },
  format: { choices: ["text", "json"], help: "How to print the result" },
} as const;

export const QUEUE_USAGE = "[--state DIR | --redis URL] [--format text|json]";

export async function withQueue<Result>(
  flags: StateFlags,
  use: (queue: RequestQueue) => Promise<Result>,
): Promise<Result> {
  // Opening a mistyped folder would create it, and report that nothing waits.
  if (flags.state && !flags.redis && !existsSync(join(stateFolder(flags), "data.mdb"))) {
    throw new Error(`there is no state in ${quote(flags.state)}; name the folder that the agent uses`);
  }
  const store = await openState(flags);
  try {
    if (!store.requests) throw new Error("this store keeps no requests");
    return await use(new RequestQueue(store.requests, Date.now));
  } finally {
    await store.close();
  }
}

export async function requireRequest(queue: RequestQueue, id: string): Promise<OpenRequest> {
  const request = await queue.byId(id.trim().toLowerCase());
  if (request) return request;
  throw new Error(`there is no request ${quote(id)}; it may have expired, been withdrawn or been used`);
}

/** The name under which an unsigned answer is logged. A container's user may have none. */
export function loginName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
