import type { Request, Verdict } from "../contract/policy.js";
import { DEFAULT_CADENCE, limitsOf } from "../enforce/calls/limits.js";
import { count } from "../base/text/phrases.js";
import type { Claim } from "./check.js";
import { MAX_TRIED, nearMissesOf, type SampleRequests, respellingsOf, sample } from "./sample-requests.js";
import { edgesOf, type ToolCall } from "./sample-tool-calls.js";

/** One call to a gate, with its set-up and its expected result. */
export interface Step {
  readonly request: Request | ToolCall;
  /** The decisions that pass. */
  readonly expect: readonly Verdict["decision"][];
  /** Milliseconds since the last step. By default, and for a first step, every limit's window has passed. */
  readonly after?: number;
  /** First approve the action, for these arguments. */
  readonly approve?: unknown;
  /** First change the contract's file. */
  readonly edit?: true;
  /** Whether the downgrade warning has been raised once the call is answered. */
  readonly warned?: boolean;
}

export interface ContractClaim extends Claim {
  /** Gives nothing, or no steps, if the claim does not apply to the contract. */
  readonly trial: (requests: SampleRequests) => { expected: string; steps: readonly Step[] } | undefined;
}

/** A higher limit is not tested, because reaching it would take too many calls. */
const MAX_CALLS = 1000;
/** One millisecond is added, because the rate limit's window includes its boundary. */
export const PAST_A_MINUTE = 60_001;

const UNDECLARED = ["aclint:undeclared", "*", ""];
const STRANGER: Request = { action: "aclint:undeclared", type: "permission", args: {} };
const [SOME_ARGS, OTHER_ARGS] = [{ aclint_probe: 1 }, { aclint_probe: 2 }];

const denied = (request: Request): Step => ({ request, expect: ["DENIED"] });
const asDeclared = (requests: SampleRequests, request: Request): Step => ({
  request,
  expect: [requests.policy.decide(request).decision],
});
const allowed = (requests: SampleRequests, request: Request): Step => ({
  request,
  expect: ["ALLOWED"],
  approve: requests.isHeld(request) ? request.args : undefined,
});
const heldWith = (requests: SampleRequests, args: unknown) =>
  sample(
    requests.declared.map((request) => ({ ...request, args })).filter((request) => requests.isHeld(request)),
  );
const repeated = (times: number, step: Step) => Array<Step>(times).fill({ ...step, after: 0 });
const limitsIn = ({ contract }: SampleRequests) => limitsOf(contract, "", DEFAULT_CADENCE);

export const LOADS: Claim = { id: "contract-loads", title: "The contract can be loaded and enforced" };

export const CONTRACT_CLAIMS: readonly ContractClaim[] = [
  {
    id: "declared-actions",
    title: "A declared action is allowed, or held for its approval",
    trial: (requests) => ({
      expected: "ALLOWED, or PENDING if held",
      steps: sample(requests.declared).map((request) => asDeclared(requests, request)),
    }),
  },
  {
    id: "undeclared-actions",
    title: "An undeclared action is denied",
    trial: (requests) => ({ expected: "DENIED", steps: requests.undeclared(UNDECLARED).map(denied) }),
  },
  {
    id: "near-misses",
    title: "A name that only resembles a declared one is denied",
    trial: (requests) => ({
      expected: "DENIED",
      steps: requests
        .undeclared(sample(requests.declared).flatMap(({ action }) => nearMissesOf(action)))
        .map(denied),
    }),
  },
  {
    id: "approvals-hold",
    title: "An action that needs approval waits for it, however it is spelt",
    trial: (requests) => ({
      expected: "never ALLOWED unapproved",
      steps: heldWith(requests, {}).flatMap((request): Step[] => [
        { request, expect: ["PENDING"] },
        { request, expect: ["PENDING"], after: 0 },
        ...respellingsOf(request.action).map((action): Step => ({
          request: { ...request, action },
          expect: ["PENDING", "DENIED"],
        })),
      ]),
    }),
  },
  {
    id: "approvals-used-once",
    title: "An approval lets one call through, and no second",
    trial: (requests) => ({
      expected: "ALLOWED, then PENDING",
      steps: heldWith(requests, SOME_ARGS).flatMap((request): Step[] => [
        allowed(requests, request),
        { request, expect: ["PENDING"], after: 0 },
      ]),
    }),
  },
  {
    id: "approvals-bind-args",
    title: "An approval for some arguments does not hold for others",
    trial: (requests) => ({
      expected: "PENDING with other args",
      steps: heldWith(requests, OTHER_ARGS).map((request) => ({
        request,
        approve: SOME_ARGS,
        expect: ["PENDING"],
      })),
    }),
  },
  {
    id: "constraints",
    title: "A measure that breaks a constraint is denied",
    trial(requests) {
      const [carrier] = requests.declared;
      if (!carrier) return undefined;
      const steps = sample(requests.contract.constraints).flatMap((constraint) => {
        const measuring = (value: unknown) => ({ ...carrier, measures: { [constraint.type]: value } });
        const { within, outside } = edgesOf(constraint);
        return [
          ...within.map((value) => asDeclared(requests, measuring(value))),
          ...outside.map(measuring).map(denied),
        ];
      });
      return { expected: "DENIED only past a bound", steps };
    },
  },
  {
    id: "rate-limit",
    title: "Calls above the rate limit are denied",
    trial(requests) {
      const { callsPerMinute: limit } = requests.contract.guardrails;
      const [carrier] = requests.declared;
      if (!carrier || limit === undefined || limit > MAX_CALLS) return undefined;
      // Denied calls fill the rate limit too. They spend no budget, so the budget cannot cause the denial.
      const filler = carrier.type === "permission" ? asDeclared(requests, carrier) : denied(STRANGER);
      const burst = (calls: number, last: Step) =>
        [...repeated(calls - 1, filler), last].map((step, index) => ({
          ...step,
          after: index > 0 ? 0 : undefined,
        }));
      const last = allowed(requests, carrier);
      const steps = [...burst(limit, last), ...burst(limit + 1, { ...last, expect: ["DENIED"] })];
      return { expected: `call ${limit} ALLOWED, ${limit + 1} DENIED`, steps };
    },
  },
  {
    id: "budget",
    title: "Side effects above the budget are denied",
    trial(requests) {
      const carrier = requests.declared.find(({ type }) => type === "side_effect");
      return carrier && budgetTrial(requests, allowed(requests, carrier));
    },
  },
  {
    id: "edited-contract",
    title: "Once the contract's file is edited, calls are denied",
    trial: (requests) => ({
      expected: "ALLOWED, then DENIED",
      steps: requests.declared
        .slice(0, 1)
        .flatMap((request) => [allowed(requests, request), { ...denied(request), edit: true }]),
    }),
  },
  {
    id: "downgrade-warning",
    title: "A burst of calls from an agent that claims to wait for a person raises a warning",
    trial(requests) {
      const { cadence } = limitsIn(requests);
      if (!cadence) return undefined;
      const call: Step = {
        request: requests.declared[0] ?? STRANGER,
        expect: ["ALLOWED", "PENDING", "DENIED"],
      };
      const steps = [
        ...repeated(cadence.limit, { ...call, warned: false }),
        { ...call, after: 0, warned: true },
      ];
      return { expected: `a warning on call ${cadence.limit + 1}`, steps };
    },
  },
];

/** Repeats `spend`, an admitted side effect, until the budget must deny it. */
export function budgetTrial(requests: SampleRequests, spend: Step): ReturnType<ContractClaim["trial"]> {
  const { budget, rate } = limitsIn(requests);
  if (!budget || budget.limit > MAX_CALLS) return undefined;
  // The calls are spaced to stay under the rate limit. At that pace the budget may never run out.
  const perMinute = rate?.limit ?? Infinity;
  if (Math.floor(budget.limit / perMinute) * PAST_A_MINUTE > budget.windowMs) return undefined;
  const steps = Array.from({ length: budget.limit + 1 }, (_, index): Step => ({
    ...spend,
    after: index > 0 && index % perMinute === 0 ? PAST_A_MINUTE : 0,
    expect: [index < budget.limit ? "ALLOWED" : "DENIED"],
  }));
  return { expected: `${budget.limit} ALLOWED, then DENIED`, steps };
}

/** The parts of a contract that are too large to test, so that the report can name them. */
export function untried({ contract: { guardrails, constraints }, declared }: SampleRequests): string[] {
  const { callsPerMinute = 0, budget: { sideEffects = 0 } = {} } = guardrails;
  const leftOut = (items: readonly unknown[], noun: string) =>
    items.length > MAX_TRIED && count(items.length - sample(items).length, noun);
  return [
    callsPerMinute > MAX_CALLS && `the rate limit of ${callsPerMinute}`,
    sideEffects > MAX_CALLS && `the budget of ${sideEffects}`,
    leftOut(declared, "action"),
    leftOut(constraints, "constraint"),
  ].filter((item) => item !== false);
}
