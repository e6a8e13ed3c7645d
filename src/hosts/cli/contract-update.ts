// `aclint init --update`.
import { dirname, posix, resolve } from "node:path";
import { type Proposal, proposalsFor } from "../../agents/proposals.js";
import { sourcesOf } from "../../agents/sources.js";
import { additionsFor, withAdditions } from "../../agents/update.js";
import { valueAt } from "../../base/data.js";
import { readBounded } from "../../base/source/file.js";
import { Lines } from "../../base/source/lines.js";
import { unknownPaths } from "../../base/source/locate.js";
import type { Source } from "../../base/source/node.js";
import { BOM } from "../../base/source/parse.js";
import { quote } from "../../base/text/escape.js";
import { count } from "../../base/text/phrases.js";
import { parseSource } from "../../carriers/index.js";
import { openWorkspace } from "../../check/workspace/workspace.js";
import { inspect } from "../../contract/inspect.js";
import { type Contract, TABLE_KEY } from "../../contract/model.js";
import { failure, readNamed } from "../../repository/files.js";
import { rewriteFile } from "../../repository/rewrite.js";
import { catalogueFor } from "./catalogue.js";
import { asSources, findIn } from "./contract-sources.js";
import { say } from "./output.js";

/** Writes once, at the end, so that a failure on the way leaves the file as it was. */
export async function updateContract(file: string, from: readonly string[]): Promise<void> {
  const original = readNamed(file, () => readBounded(file));
  const { wrappers } = (await openWorkspace(process.cwd(), catalogueFor())).config;
  const parse = (content: string | Buffer) => parseSource(content, file, wrappers);
  const folder = dirname(resolve(file));
  const added: Proposal[] = [];
  const read = parse(original);
  let source = read;
  try {
    const contracts = contractsIn(read);
    if (from.length > 0 && contracts.length > 1)
      throw new Error("it holds several contracts, and --from cannot choose one");
    if (from.length === 0 && contracts.every((contract) => sourcesOf(contract).length === 0))
      throw new Error(`it has no ${TABLE_KEY}.sources; say where its tools are with --from PATH`);
    for (const [index, contract] of contracts.entries()) {
      const known = sourcesOf(contract);
      const isNew = (path: string) => !known.some((one) => posix.relative(one, path) === "");
      const sources = asSources(from, folder).filter(isNew);
      const { inventory } = await findIn([...known, ...sources], folder);
      const proposals = proposalsFor(inventory.tools, contract);
      source = parse(withAdditions(source, index, additionsFor(contract, proposals, sources), parse));
      added.push(...proposals);
    }
    const bom = original.toString("utf8", 0, 3) === BOM ? BOM : "";
    if (source.text !== read.text) await rewriteFile(file, original, bom + source.text);
  } catch (error) {
    throw failure("update", file, error);
  }

  for (const { tool, action, needsApproval, isHeld } of added)
    say(
      `${quote(tool.name)} (${tool.effect}) is bound to ${action}${needsApproval || isHeld ? ", which needs an approval" : ""}`,
    );
  say(
    added.length > 0
      ? `added ${count(added.length, "tool")} to ${file}; review the change, then check it with aclint`
      : `${file} lacks no tool`,
  );
}

function contractsIn({ text, documents, faults }: Source): Contract[] {
  for (const { span, message } of faults)
    throw new Error(`line ${new Lines(text).lineAt(span.start)}: ${message}`);
  if (documents.length === 0) throw new Error("it holds no contract");
  return documents.map((root) => {
    if (unknownPaths(root).length > 0) throw new Error("part of the contract is not known before run time");
    const { contract, violations } = inspect(root.value, []);
    // A key with nothing after it is how people leave room for a list.
    const mistake = [...violations, ...contract.table.violations].find(
      ({ path }) => valueAt(root.value, path) !== null,
    );
    if (mistake) throw new Error(mistake.message);
    return contract;
  });
}
