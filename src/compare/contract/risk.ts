import { type Contract, RISK_LEVELS } from "../../contract/model.js";
import { type Difference, rising } from "../change.js";

/** A lower risk widens, because reviewers and rules then ask less of the agent. */
export function* compareRisk(before: Contract, after: Contract): Generator<Difference> {
  if (before.risk !== after.risk) {
    const rank = ({ risk }: Contract) => (risk ? RISK_LEVELS.indexOf(risk) : -1);
    const message = `the risk changed from ${before.risk ?? "unstated"} to ${after.risk ?? "unstated"}`;
    yield {
      direction: rising(rank(after), rank(before)),
      kind: "risk",
      subject: "level",
      path: ["risk", "level"],
      message,
    };
  }
}
