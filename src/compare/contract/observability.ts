import { type Contract, OBSERVABILITY_LEVELS } from "../../contract/model.js";
import { type Difference, keyed, rising, split } from "../change.js";
import { compareSentences, sentenceText } from "./sentences.js";

/** Recording less widens, because the agent can then do more unseen. */
export function* compareObservability(before: Contract, after: Contract): Generator<Difference> {
  const [was, now] = [before.observability.level, after.observability.level];
  if (was !== now) {
    // A description in prose ranks above "none", but cannot be compared with any other level.
    const rank = (level: typeof was) => OBSERVABILITY_LEVELS.indexOf(level ?? "basic");
    const comparable = was === "none" || now === "none" || (was && now);
    const message = `observability changed from ${was ?? "a description"} to ${now ?? "a description"}`;
    yield {
      direction: comparable ? rising(rank(now), rank(was)) : "unclear",
      kind: "observability",
      subject: "level",
      path: after.observability.path,
      message,
    };
  }

  if (was === now) {
    const records = ({ observability }: Contract) =>
      keyed(
        observability.records.map((name) => ({ name, path: observability.path })),
        ({ name }) => sentenceText(name),
      );
    const { removed, added } = split(records(before), records(after));
    yield* compareSentences(
      { kind: "observability", noun: "record of observability" },
      "narrows",
      removed,
      added,
      after.observability.path,
    );
  }
}
