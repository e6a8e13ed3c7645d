import { printableJson } from "../base/text/escape.js";

export function asJson(value: unknown): string {
  return printableJson(JSON.stringify(value, null, 2));
}
