// Tells a chat channel of each request that the gateway opens.
import { shorten } from "../../base/text/escape.js";
import { post } from "../../beacon/post.js";
import type { ApprovalRequest } from "../../enforce/requests/approval-request.js";

const VARIABLE = "ACLINT_NOTIFY_URL";
const TIMEOUT_MS = 10_000;

/** Rejects with a reason that holds no part of the URL, which is a secret. */
type Notify = (request: ApprovalRequest, command: string) => Promise<void>;

/** Takes the URL out of the environment, so that the server behind the gateway cannot post as the gateway. */
export function takeNotifier(say: (message: string) => void): Notify | undefined {
  const text = process.env[VARIABLE]?.trim();
  Reflect.deleteProperty(process.env, VARIABLE);
  if (!text) return undefined;
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    say(`${VARIABLE} is not an http:// or https:// URL, so nobody will be told of a held call`);
    return undefined;
  }
  return async (request, command) => {
    const body = JSON.stringify(notificationOf(request, command));
    const { status } = await post(new URL(text), body, TIMEOUT_MS).catch((error: unknown) => {
      // A system's message names the host, and its code does not.
      throw new Error(`${VARIABLE} gave no answer (${(error as NodeJS.ErrnoException).code ?? "timed out"})`);
    });
    if (status < 200 || status > 299) throw new Error(`${VARIABLE} answered with status ${status}`);
  };
}

/** The arguments are left out, since a channel has more readers than the agent's data does. */
function notificationOf(request: ApprovalRequest, command: string) {
  const { id, agent, server, tool, action, approvers, expires } = request;
  const from =
    approvers.length > 0 ? ` from ${approvers.map((name) => code(shorten(name))).join(" and ")}` : "";
  const lines = [
    `${code(shorten(agent || "An agent"))} is waiting for approval${from} to call ${code(shorten(tool))}, until ${expires}.`,
    ...(server === undefined ? [] : [`The server is ${code(server)}.`]),
    `To see the call, run ${code(command)}`,
  ];
  return { text: lines.join("\n"), request: { id, agent, server, tool, action, approvers, expires } };
}

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Slack reads `<!channel>` and links even inside code, and its kin read nothing there. */
function code(text: string): string {
  return `\`${text.replace(/[&<>`\p{Cc}\p{Zl}\p{Zp}]/gu, (character) => ENTITIES[character] ?? "\ufffd")}\``;
}
