import { valueAt } from "../base/data.js";
import { quote } from "../base/text/escape.js";
import type { ContractEnforcer } from "../enforce/enforcer.js";
import type { Exchange } from "./exchange.js";
import { Capabilities } from "./gate/capabilities.js";
import { DENIED, Refusal } from "./protocol/message.js";
import { permissionsFor } from "./protocol/methods.js";
import { type ClientStreams, Relay } from "./relay.js";
import { ServerProcess } from "./stdio/server-process.js";
import { ToolGate, type ToolGateOptions } from "./gate/tool-gate.js";

export interface GatewayOptions extends ToolGateOptions {
  readonly enforcer: ContractEnforcer;
  /** The server's program and arguments. */
  readonly command: readonly string[];
  readonly client: ClientStreams;
  readonly log: (message: string) => void;
  /** Hears of what is withheld or refused, or would be. */
  readonly report: (message: string) => void;
  /** Stops the gateway and the server at once. */
  readonly signal: AbortSignal;
}

/**
 * Starts an MCP server, and stands between it and a client until the client leaves.
 * @throws if the server cannot start, or ends first.
 */
export async function runGateway(options: GatewayOptions): Promise<void> {
  const { enforcer, command, client, log, report, signal } = options;
  const relay = new Relay(client, await ServerProcess.start(command), log);
  const tools = new ToolGate(enforcer.toolCalls, relay, options);
  const { observes, policy } = enforcer.toolCalls;
  const capabilities = new Capabilities(policy, report);

  /** Gives what a check gives. If the gateway only observes, a refusal is logged and gives nothing. */
  function checked<Result>(check: () => Result): Result | undefined {
    try {
      return check();
    } catch (error) {
      if (!observes || !(error instanceof Refusal)) throw error;
      report(error.message);
      return undefined;
    }
  }

  async function handle(exchange: Exchange): Promise<void> {
    const filtered = checked(() => capabilities.fromClient(exchange.request));
    if (filtered && !observes) exchange.request = filtered;
    const { request } = exchange;
    if (request.method === "tools/call") return tools.call(exchange);
    if (request.method === "tools/list") return tools.offered.list(exchange, observes);
    for (const permission of checked(() => permissionsFor(request)) ?? []) {
      const { error } = await enforcer.decide(permission, "permission");
      if (error)
        throw new Refusal(
          DENIED,
          `${request.method} needs the permission ${quote(permission)}: ${error.message}`,
        );
    }
    if (request.method === "initialize") tools.legacyCapabilities = request.params.capabilities;
    const response = await exchange.forward();
    if (!response) return;
    if (request.method === "initialize")
      tools.offered.announcesChanges =
        valueAt(response.result, ["capabilities", "tools", "listChanged"]) === true;
    const isHandshake = request.method === "initialize" || request.method === "server/discover";
    exchange.reply(isHandshake && !observes ? capabilities.advertised(response) : response.text);
    await tools.tasks.onResponse(request, response);
  }

  await relay.run(
    {
      handle,
      onServerMessage(message) {
        checked(() => capabilities.fromServer(message));
        if (message.method === "notifications/tools/list_changed") tools.offered.onChange();
      },
      close: () => tools.close(),
    },
    signal,
  );
}
