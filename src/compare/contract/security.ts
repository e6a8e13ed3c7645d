import type { Contract } from "../../contract/model.js";
import { type Difference, keyed, split } from "../change.js";
import { flattened, fromTo } from "../wording.js";

export function* compareSecurity(
  { security: before }: Contract,
  { security: after }: Contract,
): Generator<Difference> {
  // If two artifacts share a name, the unprotected one is sorted last, and so is the one kept.
  const byName = ({ flags }: typeof before) =>
    keyed(
      flags.toSorted((a, b) => Number(b.on) - Number(a.on)),
      ({ value }) => value,
    );
  const { removed, kept } = split(byName(before), byName(after));
  for (const { value, flag } of removed.filter(({ on }) => on)) {
    yield {
      direction: "unclear",
      kind: "security",
      subject: flag,
      path: ["artifacts"],
      message: `${value} is gone, with the artifact`,
    };
  }
  for (const { key, was, now } of kept) {
    if (was.on === now.on) continue;
    yield {
      direction: now.on ? "narrows" : "widens",
      kind: "security",
      subject: now.flag,
      path: now.path,
      message: `${key} is now ${now.on ? "on" : "off"}`,
    };
  }
  const [was, now] = [before, after].map(({ transport }) =>
    flattened(transport) === "none" ? undefined : flattened(transport),
  );
  if (was !== now) {
    const direction = now === undefined ? "widens" : was === undefined ? "narrows" : "unclear";
    const message = `transport_security changed ${fromTo(before.transport, after.transport)}`;
    yield {
      direction,
      kind: "security",
      subject: "transport_security",
      path: ["security", "transport_security"],
      message,
    };
  }
}
