// The parts of an embedded contract that are known only at run time. They cannot be compared by their meaning,
// so they are compared by their code.
import { walk } from "../base/source/locate.js";
import type { Code } from "../carriers/javascript/fingerprint.js";
import type { Gap } from "../contract/inspect.js";
import { type Contract, type Section, SECTION_KEYS } from "../contract/model.js";
import { type Difference, needsReview } from "./change.js";
import { describeCode } from "./code.js";
import { compare } from "./contract/compare.js";
import { describeData, type Document } from "./documents.js";

interface Side {
  readonly document: Document;
  readonly contract: Contract;
  readonly gaps: readonly Gap[];
}

/** What these allow depends on the declarations, so they cannot be judged while those are unknown. */
const DEPEND_ON_DECLARATIONS: readonly Section[] = ["approvals", "table"];

/** How the meaning of a contract changed, where some of it may be unknown. */
export function compareWithGaps(before: Side, after: Side): Difference[] {
  const gaps = [...before.gaps, ...after.gaps];
  const unknown = new Set(gaps.flatMap(({ sections }) => sections));
  // With the same stand-in on both sides, an unknown section can seem neither to widen nor to narrow.
  const standIns = Object.fromEntries([...unknown].map((section) => [section, after.contract[section]]));
  const known = compare({ ...before.contract, ...standIns }, after.contract);
  if (unknown.size === 0) return known;

  const unclear = (subject: string, path: string[], message: string): Difference => ({
    kind: "expression",
    subject,
    direction: "unclear",
    path,
    message,
  });
  const spreadsOf = ({ document: { parsed, root } }: Side) => describeCode(parsed, root?.code ?? []).code;
  if (spreadsOf(before) !== spreadsOf(after)) {
    const message = "the code that adds keys to the contract changed, and they are known only at run time";
    return [...known, unclear(after.contract.name ?? after.document.parsed.file, [], message)];
  }

  const lacksDeclarations = unknown.has("permissions") || unknown.has("sideEffects");
  const inDoubt = lacksDeclarations && !known.some(needsReview) ? DEPEND_ON_DECLARATIONS : [];
  const changed = [...new Set([...unknown, ...inDoubt])].flatMap((section) =>
    SECTION_KEYS[section]
      .filter((key) => describeKey(before.document, key) !== describeKey(after.document, key))
      .map((key) => {
        const why = unknown.has(section)
          ? "is not fully known"
          : "applies to declarations that are not known";
        return unclear(key, [key], `the code for ${key} changed, and it ${why} before run time`);
      }),
  );
  return [...known, ...changed];
}

/** What is known under a top-level key, and the code for the rest. */
function describeKey({ parsed, root }: Document, key: string): string {
  const written = root?.entries?.get(key)?.node;
  if (!written) return "";
  const pieces: Code[] = [];
  walk(written, (node) => {
    if (node.code) pieces.push(node.code);
  });
  return `${describeData(written.value)} ${describeCode(parsed, pieces.flat()).code}`;
}
