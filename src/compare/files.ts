import { quote } from "../base/text/escape.js";
import { count } from "../base/text/phrases.js";
import { type Change, merged, needsReview, type Topic } from "./change.js";
import { describeData, type Document, documentsOf, type ParsedFile } from "./documents.js";
import { pairUp } from "./pairing.js";
import { replacedInCode, replacedInFiles } from "./places.js";
import { compareWithGaps } from "./run-time-values.js";
import { newSuppressions } from "./suppressions.js";

/** What was compared. Each count is that of the side with more. */
export interface Extent {
  readonly hasContracts: boolean;
  readonly agents: number;
  readonly tools: number;
  readonly open: number;
  /** Whether files that the change cannot affect were passed over. */
  readonly isPartial: boolean;
  /** The files that changed, and could not be read to their end. */
  readonly unread: readonly string[];
}

export const hasNodes = ({ agents, tools, open }: Omit<Extent, "hasContracts">) => agents + tools + open > 0;

export interface Comparison {
  readonly changes: readonly Change[];
  /** What could not be compared. While there is any, the changes are not the whole story. */
  readonly failures: readonly string[];
  /** If agents were compared too. */
  readonly compared?: Extent;
}

/**
 * Compares two sets of files, following contracts that moved. Also says where each moved file came from.
 * An invalid contract on the new side is a failure, unless its file is `excused`.
 */
export function compareFiles(
  beforeFiles: readonly ParsedFile[],
  afterFiles: readonly ParsedFile[],
  excused?: ReadonlySet<string>,
) {
  const current = afterFiles.flatMap(documentsOf);
  const dataOf = ({ root }: Document) => describeData(root?.value);
  const { partners, unpaired } = pairUp(beforeFiles.flatMap(documentsOf), current, [
    (document) => JSON.stringify([fileOf(document), dataOf(document)]),
    (document) => JSON.stringify([fileOf(document), document.name]),
    dataOf,
    ({ name }) => name,
    fileOf,
  ]);
  const added = new Set(current.filter((now) => !partners.has(now)));
  const cameOrWent = (document: Document) => added.has(document) || unpaired.has(document);
  const pairing = { before: beforeFiles, after: afterFiles, partners, cameOrWent };

  const inCode = replacedInCode(pairing);
  const inPlace = [...replacedInFiles(pairing), ...inCode.replacements].flatMap(({ was, now, at }) =>
    changesIn(now, was)
      // To say that a new contract lacks what the old one had would only be noise.
      .filter((change) => needsReview(change) || !added.has(now))
      .map((change) => ({ ...change, ...at })),
  );
  const changes = merged(
    current.flatMap((now) => changesIn(now, partners.get(now))),
    inPlace,
  );
  const deletions = [...unpaired].map((was): Change => {
    const message = `the contract${titleOf(was)} is deleted, so nothing here limits its agent`;
    return { file: fileOf(was), direction: "unclear", ...topicOf(was), message };
  });

  const origins = new Map([...partners].map(([now, was]) => [fileOf(now), fileOf(was)]));
  const sources = new Map(beforeFiles.map(({ file, source }) => [file, source]));
  const suppressions = afterFiles.flatMap(({ file, source }) =>
    newSuppressions(file, [sources.get(origins.get(file) ?? file) ?? []].flat(), source),
  );
  const failures = current.flatMap(({ parsed, loaded }) =>
    loaded.valid || excused?.has(parsed.file)
      ? []
      : `cannot compare ${quote(parsed.file)}, which is not a valid contract: ${String(loaded.errors[0])}`,
  );
  return { changes: [...changes, ...inCode.changes, ...deletions, ...suppressions], failures, origins };
}

const fileOf = ({ parsed }: Document) => parsed.file;
const titleOf = ({ name }: Document) => (name === undefined ? "" : ` ${quote(name)}`);
const topicOf = ({ name, parsed }: Document): Topic => ({ kind: "contract", subject: name ?? parsed.file });

function changesIn(now: Document, was: Document | undefined): Change[] {
  if (!now.loaded.valid) return [];
  const { file } = now.parsed;
  if (!was) {
    const { contract, gaps } = now.loaded;
    const permissions = count(contract.permissions.declared.length, "permission");
    const sideEffects = count(contract.sideEffects.declared.length, "side effect");
    const rest = gaps.some(({ sections }) => sections.length > 0)
      ? ", and parts that are known only at run time"
      : "";
    const message = `the contract${titleOf(now)} is new, with ${permissions} and ${sideEffects}${rest}`;
    return [{ file, direction: "widens", ...topicOf(now), message, line: now.lineOf([]) }];
  }
  if (!was.loaded.valid) {
    const message = `the old contract is not valid, so there is nothing to compare with (${String(was.loaded.errors[0])})`;
    return [{ file, direction: "unclear", ...topicOf(now), message, line: now.lineOf([]) }];
  }
  return compareWithGaps({ ...was.loaded, document: was }, { ...now.loaded, document: now })
    .map(({ direction, kind, subject, message, path, witness }) => ({
      file,
      direction,
      kind,
      subject,
      message,
      line: now.lineOf(path),
      ...(witness && { witness }),
    }))
    .sort((a, b) => a.line - b.line);
}
