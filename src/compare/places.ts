// A program loads a contract by its place: a path, or a variable. So what stands at a place is compared with
// what stood there, even if each of the two only moved.
import { groupByKeys } from "../base/group.js";
import { Lines } from "../base/source/lines.js";
import type { Node } from "../base/source/node.js";
import { quote } from "../base/text/escape.js";
import { type Change, split } from "./change.js";
import { describeCode, type Document, type ParsedFile } from "./documents.js";

export interface FileSide {
  readonly parsed: ParsedFile;
  readonly documents: readonly Document[];
}

/** For one file, the old documents whose places the new ones took. `partners` says which old one each new one is. */
export function displaced(before: FileSide, after: FileSide, partners: ReadonlyMap<Document, Document>) {
  const stayed = new Set(after.documents.map((now) => partners.get(now)));
  const left = before.documents.filter((was) => !stayed.has(was));
  const arrived = after.documents.filter((now) => partners.get(now)?.parsed !== before.parsed);
  const pairs = [
    ...sharedSlots(before, after).map(({ was, now }) => [was.document, now.document] as const),
    ...arrived.map((now, index) => [left[index], now] as const),
  ];
  const occupants = groupByKeys(pairs, ([was, now]) =>
    was && now && was !== partners.get(now) ? [now] : [],
  );
  return new Map(
    [...occupants].map(([now, some]) => [now, [...new Set(some.flatMap(([was]) => was ?? []))]]),
  );
}

/** For one file, each variable whose contract is chosen at run time, and now by other code. */
export function changedChoices(
  before: FileSide,
  after: FileSide,
  partners: ReadonlyMap<Document, Document>,
): Change[] {
  const stayed = after.documents.filter((now) => partners.get(now)?.parsed === before.parsed);
  const inBoth = new Set(stayed.flatMap((now) => [now, partners.get(now)]));
  const lines = new Lines(after.parsed.source.text);
  return sharedSlots(before, after).flatMap(({ key, was, now }): Change | [] => {
    const known = was.document ?? now.document;
    // A contract that came or went is told of already, and one that moved to another file is no change.
    const hasChanged = known
      ? !(was.document && now.document) && inBoth.has(known)
      : describeCode(before.parsed, [was.node]) !== describeCode(after.parsed, [now.node]);
    if (!hasChanged) return [];
    const holder = key.replace(/\.?[?:]/g, "");
    return {
      file: after.parsed.file,
      direction: "unclear",
      kind: "expression",
      subject: holder || after.parsed.file,
      message: `the code that gives ${holder ? quote(holder) : "this call"} its contract changed, and which it gives is known only at run time`,
      line: lines.lineAt(now.node.span.start),
    };
  });
}

function sharedSlots(before: FileSide, after: FileSide) {
  function slotsOf({ parsed, documents }: FileSide): Map<string, { node: Node; document?: Document }> {
    const byRoot = new Map(documents.map((document) => [document.root, document]));
    const slots = parsed.source.faults.length > 0 ? [] : (parsed.source.script?.slots ?? []);
    return new Map(Array.from(slots, ([slot, node]) => [slot, { node, document: byRoot.get(node) }]));
  }
  return split(slotsOf(before), slotsOf(after)).kept;
}
