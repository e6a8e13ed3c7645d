// A program loads a contract by its place: a path, or a variable. So what stands at a place is compared with
// what stood there, even if each of the two only moved.
import { Lines } from "../base/source/lines.js";
import { quote } from "../base/text/escape.js";
import type { Slot } from "../carriers/javascript/slots.js";
import { type Change, keyed, split } from "./change.js";
import { type Description, describeCode } from "./code.js";
import { type Document, documentsByRoot, documentsOf, type ParsedFile } from "./documents.js";
import { pairUp } from "./pairing.js";

/** The two sides of a change, and which old contract each new one is. */
export interface Pairing {
  readonly before: readonly ParsedFile[];
  readonly after: readonly ParsedFile[];
  readonly partners: ReadonlyMap<Document, Document>;
  /** Whether a contract is new or deleted. A reviewer is told of that already. */
  readonly cameOrWent: (document: Document) => boolean;
}

/** One contract has taken the place of another. */
export interface Replacement {
  readonly was: Document;
  readonly now: Document;
  /** The code that made the switch, where the contracts' own files do not show it. */
  readonly at?: Pick<Change, "file" | "line">;
}

/** In each file that is on both sides, the contracts that arrived stand for those that left, in order. */
export function replacedInFiles({ before, after, partners }: Pairing): Replacement[] {
  const byName = (files: readonly ParsedFile[]) => keyed(files, ({ file }) => file);
  return split(byName(before), byName(after)).kept.flatMap((file) => {
    const stayed = new Set(documentsOf(file.now).map((now) => partners.get(now)));
    const left = documentsOf(file.was).filter((was) => !stayed.has(was));
    const arrived = documentsOf(file.now).filter((now) => partners.get(now)?.parsed !== file.was);
    return arrived.flatMap((now, index) => (left[index] ? { was: left[index], now } : []));
  });
}

/** A slot, with the contracts that it may be given and the code that chooses among them. */
interface Choice extends Description, Pick<Slot, "holder" | "isEnforced"> {
  readonly file: string;
  readonly line: number;
}

/** Compares what each variable and each enforcer is given. Where other code now chooses, that is unclear. */
export function replacedInCode(pairing: Pairing): { replacements: Replacement[]; changes: Change[] } {
  const { partners, cameOrWent } = pairing;
  const placeOf = (document: Document) => {
    const { parsed, root } = partners.get(document) ?? document;
    return [parsed.file, root?.span.start];
  };
  const key = (...parts: unknown[]) => JSON.stringify(parts);
  const current = pairing.after.flatMap(choicesIn);
  const earlier = pairUp(pairing.before.flatMap(choicesIn), current, [
    ({ file, holder, code, contracts }) => key(file, holder, code, contracts.map(placeOf)),
    ({ file, holder, code }) => key(file, holder, code),
    ({ file, holder }) => key(file, holder),
    ({ isEnforced, code, contracts }) => key(isEnforced, code, contracts.map(placeOf)),
    // If one enforcer went and another came, treat it as a move or a rename.
    ({ isEnforced, holder }) => (isEnforced ? holder : undefined),
    ({ isEnforced }) => (isEnforced ? "" : undefined),
  ]).partners;

  const replacements: Replacement[] = [];
  const changes = new Map<string, Change>();
  for (const choice of current) {
    const { file, line, holder, code, contracts } = choice;
    const old = earlier.get(choice);
    if (old ? old.code === code && old.contracts.length === contracts.length : code === "") {
      contracts.forEach((now, index) => {
        const was = old?.contracts[index];
        if (!was || was === partners.get(now)) return;
        const isInView = [file, was.parsed.file].includes(now.parsed.file);
        replacements.push({ was, now, at: isInView ? undefined : { file, line } });
      });
    } else if (![...contracts, ...(old?.contracts ?? [])].some(cameOrWent)) {
      const message = `the code that gives ${holder ? quote(holder) : "this call"} its contract ${old ? "changed" : "is new"}, and which it gives is known only at run time`;
      const change = { file, direction: "unclear", kind: "expression", subject: holder || file } as const;
      if (!changes.has(key(file, holder))) changes.set(key(file, holder), { ...change, message, line });
    }
  }
  return { replacements, changes: [...changes.values()] };
}

function choicesIn(parsed: ParsedFile): Choice[] {
  const { script, faults, text } = parsed.source;
  if (!script || faults.length > 0) return [];
  const lines = new Lines(text);
  return script.slots.map((slot) => {
    const { code, contracts } = givenTo(slot, parsed);
    return {
      file: parsed.file,
      line: lines.lineAt(slot.span.start),
      holder: slot.holder,
      isEnforced: slot.isEnforced === true,
      code: code + describeCode(parsed, slot.conditions).code,
      contracts,
    };
  });
}

function givenTo({ node, path }: Slot, parsed: ParsedFile): Description {
  if (path) {
    const contracts = parsed.others?.loaded(path).flatMap(documentsOf) ?? [];
    return { code: contracts.length > 0 ? "" : path.path, contracts };
  }
  const document = node && documentsByRoot(parsed).get(node);
  return document ? { code: "", contracts: [document] } : describeCode(parsed, node?.code ?? [], "apart");
}
