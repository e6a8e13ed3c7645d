// A request, as its approver sees it. A model wrote the arguments, so nothing in them may hide or act.
import { isMap } from "../../../base/data.js";
import { printableJson } from "../../../base/text/escape.js";
import { listed } from "../../../base/text/phrases.js";
import { publicRequest, signersOf, statusOf } from "../../../enforce/requests/approval-request.js";
import type { OpenRequest } from "../../../enforce/requests/request-queue.js";
import { canonicalJson } from "../../../guard/canonical-json.js";
import { columns } from "../command.js";
import { jsonLine } from "../json-line.js";
import { print } from "../output.js";

/** A letter, digit, punctuation mark or symbol that draws something. Right-to-left letters would reorder a line. */
const VISIBLE =
  /^(?![\p{Default_Ignorable_Code_Point}\u2800\u{1d159}\ufffc\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}])[\p{L}\p{N}\p{P}\p{S}]$/u;
/** One escape in JSON text, with a surrogate pair as one. */
const ESCAPE = /\\ud[89ab]..\\ud[c-f]..|\\u....|\\./g;

/** JSON that parses to exactly `value`. Only characters that can be seen are written as themselves. */
function exact(value: unknown): string {
  const readable = canonicalJson(value).replace(ESCAPE, (escape) => {
    const character = JSON.parse(`"${escape}"`) as string;
    return character > "\x7f" && VISIBLE.test(character) ? character : escape;
  });
  return printableJson(readable);
}

/** A name needs quotes only if it could be misread without them. */
const name = (text: string) => (/^\w[\w.:@/-]*$/.test(text) ? text : exact(text));

/** The status as the approver can know it. The enforcer checks signatures against its own keys. */
export const shownStatus = (request: OpenRequest) => statusOf(request, request.grantors);

export function requestAsJson(request: OpenRequest): object {
  return { ...publicRequest(request.content), status: shownStatus(request), reason: request.answer?.reason };
}

export function requestAsText(request: OpenRequest): string {
  const { id, agent, tool, action, args, user, approvers, expires } = publicRequest(request.content);
  const { stateKey } = request.content;
  const rows: [string, string | false][] = [
    ["agent", name(agent)],
    ["state key", stateKey !== agent && name(stateKey)],
    ["user", user !== undefined && name(user)],
    ["tool", `${name(tool)} (${name(action)})`],
    ["approvers", approvers.length > 0 && listed(approvers.map(name), "and")],
    ["expires", name(expires)],
    ["status", describeStatus(request)],
  ];
  const fields = isMap(args) ? Object.entries(args) : [];
  const lines = fields.map(([key, value]) => `    ${exact(key)}: ${exact(value)}`);
  const shown = columns(rows.filter((row): row is [string, string] => row[1] !== false));
  return `request ${id}\n${shown}\n  arguments\n${lines.length > 0 ? lines.join("\n") : `    ${exact(args)}`}`;
}

export function printRequest(request: OpenRequest, format: "text" | "json"): void {
  print(format === "json" ? jsonLine(requestAsJson(request)) : requestAsText(request));
}

function describeStatus(request: OpenRequest): string {
  const { answer, grantors } = request;
  const status = shownStatus(request);
  if (grantors && status !== "rejected") {
    const signers = signersOf(request);
    const signed = grantors.filter((keys) => keys.some((key) => signers.includes(key)));
    return `${status}; signatures: ${signed.length} of ${grantors.length}`;
  }
  const by = answer?.approver === undefined ? "" : ` by ${name(answer.approver)}`;
  return status + by + (answer?.reason === undefined ? "" : `: ${exact(answer.reason)}`);
}
