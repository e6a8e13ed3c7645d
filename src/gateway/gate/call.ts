import { type Data, isMap } from "../../base/data.js";
import { isModern } from "../protocol/era.js";
import { DENIED, INVALID_PARAMS, Refusal, type Request, resultLine } from "../protocol/message.js";
import type { Exchange } from "../exchange.js";

/** One call of a tool. In the modern era it may arrive several times, and `exchange` is then the latest. */
export interface ToolCall {
  readonly name: string;
  readonly args: Data;
  exchange: Exchange;
}

/** @throws Refusal */
export function readCall(exchange: Exchange): ToolCall {
  const { params } = exchange.request;
  const args = params.arguments ?? {};
  if (typeof params.name !== "string")
    throw new Refusal(INVALID_PARAMS, "the name of the tool must be a string");
  if (!isMap(args)) throw new Refusal(INVALID_PARAMS, "the arguments must be an object");
  return { name: params.name, args, exchange };
}

/** Clients show a tool's error to the model, and may keep a protocol error from it. */
export function deny({ exchange }: ToolCall, message: string): void {
  const { request } = exchange;
  const era = isModern(request) && { resultType: "complete" };
  const result = { ...era, content: [{ type: "text", text: message }], isError: true };
  if (takesToolResult(request)) exchange.reply(resultLine(request.id, result));
  else exchange.fail(DENIED, message);
}

/** A legacy client that asks for a task takes only a task or an error. */
const takesToolResult = (request: Request) =>
  request.id !== undefined && (isModern(request) || request.params.task === undefined);
