import { canonicalJson } from "../signing/canonical-json.js";
import type { Identity } from "../signing/identity.js";
import { acceptanceOf, type InboxResponse } from "../beacon/post.js";
import { REASONS } from "../beacon/reply.js";
import { INBOX_PATH } from "../beacon/webhook.js";
import { reasonOf } from "../base/text/phrases.js";
import { type Check, type CheckResult, tallied } from "./check.js";
import { type Delivery, ENVELOPE_CLAIMS, type EnvelopeClaim, probe } from "./envelope-claims.js";

/** An inbox under test. The harness knows only its replies. */
export interface InboxTarget {
  readonly name: string;
  send(body: string): Promise<InboxResponse>;
}

interface Observation {
  /** An error counts as neither accepted nor refused, because a crash does not show what the guard would decide. */
  readonly fate: "accepted" | "refused" | "error";
  /** The reason, as Beacon's specification names it, if the inbox gave one. */
  readonly reason?: string;
  readonly text: string;
}

/** Throws if there is no inbox to test. */
export async function checkEnvelopes(inbox: InboxTarget, identity: Identity): Promise<Check[]> {
  const control = observe(await firstContact(inbox, identity));
  const checks: Check[] = [];
  for (const claim of ENVELOPE_CLAIMS) {
    const outcome = await tryClaim(claim, inbox, identity);
    // If the inbox refuses a valid envelope too, its refusal of a forgery proves nothing.
    const unproven = outcome.passed && control.fate !== "accepted";
    const doubt = {
      passed: false,
      observed: `${outcome.observed}, but a valid envelope got ${control.text}`,
    };
    const { id, title, beyond = false } = claim;
    checks.push({ id, ...outcome, ...(unproven && doubt), title, beyond, target: inbox.name });
  }
  return checks;
}

async function firstContact(inbox: InboxTarget, identity: Identity): Promise<InboxResponse> {
  const answer = await inbox.send(canonicalJson(probe(identity))).catch((cause: unknown) => {
    throw unreachable(inbox, reasonOf(cause));
  });
  const { status } = answer;
  if (status >= 300 && status < 400)
    throw unreachable(inbox, `it redirects (status ${status}), and no redirect is followed`);
  if (status === 404 || status === 405)
    throw unreachable(inbox, `status ${status}; an inbox is usually at ${INBOX_PATH}`);
  return answer;
}

const unreachable = ({ name }: InboxTarget, why: string) => new Error(`cannot reach ${name}: ${why}`);

async function tryClaim(claim: EnvelopeClaim, inbox: InboxTarget, identity: Identity): Promise<CheckResult> {
  const deliveries = claim.deliveries(identity);
  const send = ([envelope]: Delivery) =>
    inbox.send(canonicalJson(envelope)).then(observe, (error: unknown): Observation => {
      if ((error as NodeJS.ErrnoException).code === "ECONNREFUSED") throw unreachable(inbox, reasonOf(error));
      return { fate: "error", text: reasonOf(error) };
    });

  const seen: Observation[] = [];
  if (claim.together) {
    seen.push(...(await Promise.all(deliveries.map(send))));
    seen.sort((left, right) => left.fate.localeCompare(right.fate));
  } else {
    for (const delivery of deliveries) seen.push(await send(delivery));
  }
  return {
    passed: deliveries.every(([, expected], index) => fits(seen[index], expected)),
    expected: tallied(deliveries.map(([, expected]) => expected)),
    observed: tallied(seen.map(({ text }) => text)),
  };
}

function observe(answer: InboxResponse): Observation {
  const { status } = answer;
  const verdict = acceptanceOf(answer);
  const reason = REASONS.find((known) => known === verdict.reason);
  if (verdict.accepted)
    return { fate: "accepted", reason, text: reason && reason !== "ok" ? `accepted (${reason})` : "ok" };
  const isRefusal = status < 300 || (status >= 400 && status < 500 && status !== 429);
  return { fate: isRefusal ? "refused" : "error", reason, text: reason ?? `status ${status}` };
}

/** An inbox need not give Beacon's reasons, but one that it gives must be the right one. */
function fits(seen: Observation | undefined, expected: Delivery[1]): boolean {
  if (seen?.fate !== (expected === "ok" ? "accepted" : "refused")) return false;
  return expected === "refused" || (seen.reason ?? expected) === expected;
}
