// Finds the files that some paths lead to, and checks each for its contracts and its agents.
import { resolve } from "node:path";
import { isPlainYaml } from "../../agents/plain-yaml.js";
import { quote } from "../../base/text/escape.js";
import { carrierOf, CONTRACT_NAME } from "../../carriers/index.js";
import { relativeTo } from "../../repository/paths.js";
import { targetOf } from "../../repository/target.js";
import type { RepositoryView } from "../../repository/view.js";
import { Catalogue } from "../catalogue.js";
import { checkAgents, joined, wantsAgents } from "./agent-checks.js";
import type { FoundAgents } from "./agent-reader.js";
import { type Checked, type Checker, createChecker, type Job } from "./checker.js";
import {
  type Search,
  searchPaths,
  whyNone,
  worthParsing,
  wouldBeLeftOut,
  wouldBeSearched,
} from "./discover.js";

export interface PathOptions extends Job {
  readonly paths: readonly string[];
  /** Takes the paths for changed files: it passes over those that a search would, and adds those that depend on them. */
  readonly skipUnrelated?: boolean;
  /** Content to check in place of a file on disk. With it, no paths means no search. */
  readonly input?: { readonly name: string; readonly content: Buffer };
  /** Checks many files. The default takes them in turn. */
  readonly checkAll?: (files: readonly string[], check: Checker, job: Job) => Promise<Checked[]>;
}

export async function checkPaths(options: PathOptions, catalogue: Catalogue, view: RepositoryView) {
  const { workspace, schemas, fix, validateOnly, input, checkAll = checkInTurn } = options;
  const job = { workspace, schemas, fix, validateOnly };
  const check = await createChecker(job, catalogue, view);
  const paths = options.paths.length > 0 || input ? options.paths : ["."];
  const forAgents = wantsAgents(catalogue, workspace)
    ? await agentSearchOf({ ...options, paths }, view)
    : undefined;
  const candidates = searchesOf({ ...options, paths }, forAgents?.view ?? view);
  const agents = await forAgents?.find();
  const searches = candidates.map((search, index) => withAgents(search, paths[index] ?? "", agents));
  const dependents = options.skipUnrelated
    ? await (await import("./tool-readers.js")).dependentsOf(paths, workspace, view)
    : [];
  const wanted = new Set([...searches.flatMap(({ files }) => files), ...dependents]);

  const all = await checkAll([...wanted], check, job);
  // A workflow or a client's settings is checked for its agents alone.
  const results = all.filter(
    ({ path, contents }) => contents !== "other-format" || !agents?.graph.files.has(path),
  );
  const named = new Set(searches.flatMap(({ files, isNamed }) => (isNamed ? files : [])));
  const isPassedOver = ({ path, contents }: Checked) => contents === "other-format" && !named.has(path);
  const forContracts = results.filter((result) => !result.failure && !isPassedOver(result));
  const emptySearches = options.skipUnrelated ? [] : withoutContracts(searches, results, workspace.cwd);
  if (input) {
    const result = await check(resolve(workspace.cwd, input.name), input.content);
    (result.failure ? results : forContracts).unshift(result);
  }
  return {
    examined: agents ? joined(forContracts, checkAgents(agents, workspace, catalogue)) : forContracts,
    passedOver: results.filter(isPassedOver).length,
    hasTools: agents?.hasTools ?? false,
    emptySearches,
    searchFailures: searches.flatMap((search) => search.failures),
    fileFailures: results.flatMap(({ failure }) => failure ?? []),
  };
}

const holdsNoAgent = (file: string) => CONTRACT_NAME.test(file) || isPlainYaml(file);

async function agentSearchOf({ paths, workspace, skipUnrelated }: PathOptions, view: RepositoryView) {
  const isLeftOut = skipUnrelated ? wouldBeLeftOut(workspace, view) : () => false;
  function mayHoldAgents(path: string): boolean {
    const start = resolve(workspace.cwd, path);
    if (view.kindOf(start) === "file") return !holdsNoAgent(start) && !isLeftOut(start);
    if (targetOf(path, workspace.cwd, view).kind === "missing") return false;
    const { files, linkedFolders } = view.list(start);
    return files.length === 0 || linkedFolders.length > 0 || !files.every(holdsNoAgent);
  }
  const wanted = paths.filter(mayHoldAgents);
  // Loading the finder would double the time that one contract takes.
  return wanted.length > 0
    ? (await import("./tool-readers.js")).agentSearch(wanted, workspace, view)
    : undefined;
}

function searchesOf({ paths, workspace, skipUnrelated }: PathOptions, view: RepositoryView): Search[] {
  if (paths.length === 0) return [];
  const isWorthParsing = worthParsing(workspace.config.wrappers, view);
  const isRelated = skipUnrelated ? wouldBeSearched(workspace, view) : undefined;
  return searchPaths(paths, workspace, view).map((search) => {
    const files = search.isNamed && isRelated ? search.files.filter(isRelated) : search.files;
    return { ...search, files: files.filter(isWorthParsing), isNamed: search.isNamed && !skipUnrelated };
  });
}

/** `hasAgents` is absent if no agents were looked for. */
type RunSearch = Search & { readonly path: string; readonly hasAgents?: boolean };

function withAgents(search: Search, path: string, agents: FoundAgents | undefined): RunSearch {
  const holdsAgents = (file: string) => agents?.graph.files.has(file) === true;
  return {
    ...search,
    path,
    // A file that no carrier claims is read as YAML, but an agent in Python is no broken contract.
    files: search.files.filter((file) => carrierOf(file) !== undefined || !holdsAgents(file)),
    hasAgents: agents?.filesByPath.get(path)?.some(holdsAgents),
  };
}

/** A sentence for each search that gave nothing to check. A file that could not be read has its own. */
function withoutContracts(
  searches: readonly RunSearch[],
  results: readonly Checked[],
  cwd: string,
): { path: string; why: string }[] {
  const contents = new Map(results.map((result) => [result.path, result.contents]));
  return searches.flatMap((search) => {
    const { path, files, isNamed, hasAgents } = search;
    const counts = (file: string) =>
      isNamed ? contents.get(file) !== "nothing" : contents.get(file) === "contracts";
    if (hasAgents || files.some(counts)) return [];
    const other = files.find((file) => contents.get(file) === "other-format");
    const sentence = whyNone(search, other && `${quote(relativeTo(cwd, other))} is some other format`);
    return { path, why: hasAgents === false ? `${sentence}; no agent was found there` : sentence };
  });
}

async function checkInTurn(files: readonly string[], check: Checker): Promise<Checked[]> {
  const results = [];
  for (const file of files) results.push(await check(file));
  return results;
}
