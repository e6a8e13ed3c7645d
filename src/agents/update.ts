// Binds the tools that a contract lacks, and changes no byte that it had.
import { isDeepStrictEqual } from "node:util";
import { type Data, dotted, isMap } from "../base/data.js";
import { type Addition, insertionsFor, withAddition } from "../base/source/insert.js";
import type { Source } from "../base/source/node.js";
import { applyEdits } from "../base/source/patch.js";
import { type Contract, TABLE_KEY } from "../contract/model.js";
import { NameIndex } from "../contract/name-index.js";
import type { Proposal } from "./proposals.js";

/** What each section gains, in the spelling of the contract's own version. */
export function additionsFor(
  contract: Contract,
  proposals: readonly Proposal[],
  sources: readonly string[],
): Addition[] {
  const data = contract.document as Data;
  const isFirst = contract.version === "1";
  const usesPoints = isFirst || ("approval_points" in data && !("approvals" in data));
  const undeclared = proposals.filter(({ isDeclared }) => !isDeclared);
  const reads = undeclared.filter(({ tool }) => tool.effect === "read");
  const changes = undeclared.filter(({ tool }) => tool.effect !== "read");
  const held = proposals.filter(({ needsApproval, isHeld }) => needsApproval && !isHeld);
  const listed = new NameIndex(contract.resources, ({ name }) => name);
  const resources = contract.resources.length > 0 ? new Set(undeclared.map(({ resource }) => resource)) : [];
  const additions: Addition[] = [
    { path: ["resources"], more: [...resources].filter((name) => !listed.hasRelated(name)) },
    {
      path: ["permissions"],
      more: reads.map(({ action, resource, verb }) => (isFirst ? { [resource]: verb } : action)),
    },
    {
      path: ["side_effects"],
      more: changes.map(({ tool, action, resource, verb }) =>
        isFirst
          ? action
          : { type: verb, resource, ...(tool.effect === "destructive" && { irreversible: true }) },
      ),
    },
    {
      path: [usesPoints ? "approval_points" : "approvals"],
      more: held.map(({ action }) => (usesPoints ? action : { action })),
    },
    { path: [TABLE_KEY, "sources"], more: sources },
    {
      path: [TABLE_KEY, "tools"],
      more: Object.fromEntries(proposals.map(({ tool, action }) => [tool.name, action])),
    },
  ];
  return additions.filter(({ more }) => Object.keys(more).length > 0);
}

/** The text with every addition made to one of its documents. It throws unless that is all that changes. */
export function withAdditions(
  original: Source,
  index: number,
  additions: readonly Addition[],
  parse: (text: string) => Source,
): string {
  const valuesOf = ({ documents }: Source) => documents.map(({ value }) => value);
  let source = original;
  for (const addition of additions) {
    const root = source.documents[index];
    const isYaml = [...(root?.entries?.values() ?? [])].some(({ node }) => node.syntax === "yaml");
    const next =
      root &&
      isMap(root.value) &&
      parse(applyEdits(source.text, insertionsFor(root, addition, source.text, isYaml)));
    const wanted = valuesOf(source).with(index, withAddition(root?.value, addition));
    if (!next || !isDeepStrictEqual(valuesOf(next), wanted)) {
      throw new Error(
        `${dotted(addition.path)} is shared with another place by an alias, or is written in a way that cannot take these names; add them by hand`,
      );
    }
    source = next;
  }
  return source.text;
}
