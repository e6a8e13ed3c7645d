/** What a tool's code can now do that it could not. No line is compared, so moving the code is no change. */
import { someOf } from "../../base/text/phrases.js";
import { effectsOfReach, mayOnlyTidy } from "../../agents/evidence/reach.js";
import type { Capability, Language, Reach, Tool } from "../../agents/model.js";
import { groupByKeys } from "../../base/group.js";
import { quote } from "../../base/text/escape.js";
import { changeIn, type NodeChange, theTool } from "./node-change.js";

/** One thing that a tool can do, in words that are the same on both sides. */
interface Ability {
  readonly reach: Reach;
  /** `starts a process`. */
  readonly predicate: string;
  /** The predicate goes on with the name of this argument. */
  readonly argument?: string;
}

const DOES: Readonly<Record<Capability, string>> = {
  exec: "starts a process",
  eval: "runs code from a string",
  sql: "runs SQL",
  "fs-read": "reads files",
  "fs-write": "writes files",
  net: "makes HTTP requests",
};
const DECIDED: Readonly<Record<Capability, string>> = {
  exec: "starts a process whose command line has",
  eval: "runs code that is built from",
  sql: "runs SQL that is built from",
  "fs-read": "reads files at a path that comes from",
  "fs-write": "writes files at a path that comes from",
  net: "makes HTTP requests to a host that comes from",
};
const INJECTED: Readonly<Record<Language, string>> = {
  shell: "runs a shell command that is built from",
  sql: "runs SQL into which it splices",
  code: "runs code into which it splices",
};
const SHELL = "runs a shell command";
const GIVEN: Partial<Record<Capability, string>> = { exec: "command", eval: "code", sql: "SQL" };
const CHANGED: Partial<Record<Capability, string>> = {
  exec: "by a command",
  sql: "by SQL",
  "fs-write": "files",
  net: "by HTTP",
};

/** The gravest first. */
function abilitiesOf(reaches: readonly Reach[]): Ability[] {
  const kinds: ((reach: Reach) => Omit<Ability, "reach">[])[] = [
    ({ runsGiven, capability }) =>
      runsGiven ? [{ predicate: `runs any ${GIVEN[capability] ?? ""} that it is given` }] : [],
    ({ injections }) =>
      injections.map(({ language, argument }) => ({ predicate: INJECTED[language], argument })),
    ({ capability, arguments: names }) =>
      names.map((argument) => ({ predicate: DECIDED[capability], argument })),
    ({ shell }) => (shell ? [{ predicate: SHELL }] : []),
    (reach) => operationsOf(reach).map((predicate) => ({ predicate })),
    ({ hosts = [] }) => hosts.map((host) => ({ predicate: `makes HTTP requests to ${quote(host)}` })),
    ({ capability }) => [{ predicate: DOES[capability] }],
  ];
  return kinds.flatMap((kind) =>
    reaches.flatMap((reach) => kind(reach).map((ability) => ({ ...ability, reach }))),
  );
}

/** Many searches are sent as a POST, so every tool is taken for one that claims to read. */
function operationsOf(reach: Reach): string[] {
  const what = reach.runsGiven ? undefined : CHANGED[reach.capability];
  // What is likely is enough for a tool's effect. The gate excuses a deletion only if its path says that it tidies.
  const isInDoubt = mayOnlyTidy(reach) && reach.operations.includes("DELETE") && !reach.isTemporary;
  return effectsOfReach(reach, true).flatMap(({ effect }) =>
    what && effect !== "unknown" ? `${effect === "write" && !isInDoubt ? "writes" : "deletes"} ${what}` : [],
  );
}

const keyOf = ({ predicate, argument }: Ability) => JSON.stringify([predicate, argument]);

/** What only one side can do. An argument that the other side lacks may be one of its own under a new name. */
function onlyIn(own: readonly Ability[], other: readonly Ability[], otherTools: readonly Tool[]): Ability[] {
  const without = (some: readonly Ability[], known: readonly Ability[]) => {
    const keys = new Set(known.map(keyOf));
    return some.filter((ability) => !keys.has(keyOf(ability)) && keys.add(keyOf(ability)));
  };
  const [gained, lost] = [without(own, other), without(other, own)];
  const count = (some: readonly Ability[], { predicate }: Ability) =>
    some.filter((one) => one.predicate === predicate).length;
  const isRenamed = (ability: Ability) =>
    !otherTools.some(({ parameters }) => parameters?.has(ability.argument ?? "")) &&
    count(gained, ability) <= count(lost, ability);
  return gained.filter((ability) => !isRenamed(ability));
}

const reachesOf = (tools: readonly Tool[]) => tools.flatMap(({ reaches = [] }) => reaches);
const unfollowedIn = (tools: readonly Tool[]) => tools.flatMap(({ unfollowed = [] }) => unfollowed);
const isFixedRead = (reach: Reach) => reach.capability === "fs-read" && reach.arguments.length === 0;

function described([first, ...others]: readonly Ability[]): string {
  if (first?.argument === undefined) return first?.predicate ?? "";
  const names = [first, ...others].flatMap(({ predicate, argument = "" }) =>
    predicate === first.predicate ? argument : [],
  );
  return `${first.predicate} its argument${names.length > 1 ? "s" : ""} ${someOf(names)}`;
}

/** `siblings` are the other tools that the agent had. */
export function reachChanges(
  before: readonly Tool[],
  after: readonly Tool[],
  siblings: readonly Tool[],
): NodeChange[] {
  const [tool] = after;
  if (!tool) return [];
  const [was, now] = [abilitiesOf(reachesOf(before)), abilitiesOf(reachesOf(after))];
  const isShared = ({ reach }: Ability) =>
    isFixedRead(reach) &&
    reachesOf(siblings).some((other) => isFixedRead(other) && other.path === reach.path);
  // Only a shell adds to running whatever the tool is given.
  const unlimited = new Set(
    reachesOf(before).flatMap(({ runsGiven, capability }) => (runsGiven ? capability : [])),
  );
  const candidates = now.filter(
    (ability) =>
      !isShared(ability) && (ability.predicate === SHELL || !unlimited.has(ability.reach.capability)),
  );
  const gained = onlyIn(candidates, was, before);

  // One row for each capability, so that a second gain does not hide behind the first.
  const widenings = [...groupByKeys(gained, ({ reach }) => [reach.capability]).values()].flatMap(
    (abilities) => {
      const reach = abilities[0]?.reach;
      if (!reach) return [];
      const predicate = `now ${described(abilities)}`;
      const cause = JSON.stringify([reach.file, reach.span.start, predicate]);
      return changeIn("widens", theTool(tool), predicate, { place: reach, reach, cause });
    },
  );
  if (widenings.length > 0) return widenings;

  const isCut = (tools: readonly Tool[]) => unfollowedIn(tools).some(({ isLimit }) => isLimit);
  if (isCut(after) && !isCut(before))
    return [changeIn("unclear", theTool(tool), "now has more code than can be followed", { cause: "cut" })];
  if (before.every(({ reaches }) => reaches) && after.some(({ reaches }) => !reaches))
    return [changeIn("unclear", theTool(tool), "now runs code that cannot be found", { cause: "not found" })];
  // What seems to be gone may only have moved out of sight.
  const lost =
    unfollowedIn(after).length > unfollowedIn(before).length
      ? []
      : onlyIn(was, now, after).filter((one) => !isShared(one));
  const predicate = `no longer ${described(lost)}`;
  return lost.length > 0 ? [changeIn("narrows", theTool(tool), predicate, { cause: predicate })] : [];
}
