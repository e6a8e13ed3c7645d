/** What a call in a tool's code shows of the tool's effect. */
import type { Classification, Reach } from "../model.js";
import { effectOfRequest, effectOfSql } from "./operations.js";

/** Stands for a statement that the code does not spell out, and that a model may have written. */
export const UNSEEN_SQL = "?";

const GIVEN: Partial<Record<Reach["capability"], string>> = { exec: "a command", eval: "code", sql: "SQL" };

/** A helper that deletes a file of its own choosing most likely clears a cache or a leftover. */
export const mayOnlyTidy = (reach: Reach) =>
  reach.capability === "fs-write" && reach.arguments.length === 0 && reach.via.length > 1;

/** Only changes are given. `reads` says that the tool claims to read, as a search does that is sent as a POST. */
export function effectsOfReach(reach: Reach, reads: boolean): Classification[] {
  const { capability, callee, operations, runsGiven } = reach;
  const what = GIVEN[capability];
  if (what && runsGiven) return [{ effect: "destructive", evidence: `runs ${what} that it is given` }];
  if (capability === "fs-write" || (capability === "exec" && operations.length > 0)) {
    return [
      {
        effect: operations.includes("DELETE") && !mayOnlyTidy(reach) ? "destructive" : "write",
        evidence: `calls ${callee}`,
      },
    ];
  }
  if (operations.includes(UNSEEN_SQL))
    return [{ effect: "unknown", evidence: "runs SQL that is not spelt out" }];
  const written =
    capability === "sql"
      ? operations.flatMap((text) => effectOfSql(text) ?? [])
      : operations.filter((method) => !reads || method !== "POST").map((method) => effectOfRequest(method));
  const steered: Classification[] =
    what && reach.arguments.length > 0
      ? [{ effect: "unknown", evidence: `an argument goes into ${what}` }]
      : [];
  return [...written.filter(({ effect }) => effect !== "read"), ...steered];
}
