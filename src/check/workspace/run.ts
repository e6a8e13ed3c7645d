import { resolve } from "node:path";
import { carrierOf, SCRIPT } from "../../carriers/index.js";
import type { Run } from "../../report/result.js";
import type { RepositoryView } from "../../repository/view.js";
import { WorkingTree } from "../../repository/working-tree.js";
import { Catalogue } from "../catalogue.js";
import { withoutHeldBack } from "../filter.js";
import { lockedIn } from "../layers.js";
import { SYNTAX_RULE } from "../rule.js";
import { joined } from "./agent-checks.js";
import { Baseline, type BaselineChange } from "./baseline.js";
import { checkPaths, type PathOptions } from "./check-paths.js";
import { type Checked } from "./checker.js";

export interface RunOptions extends PathOptions {
  readonly baseline?: string;
  readonly baselineChange?: BaselineChange;
}

export interface LintRun extends Run {
  readonly checked: readonly Checked[];
  /** Whether the only failure is that the paths, which all exist, hold no contract at all. */
  readonly lacksContracts: boolean;
  /** Agents were checked, and no contract was. */
  readonly hasOnlyAgents: boolean;
  /** Some tools were found, which a contract could limit. A coding agent has none. */
  readonly hasTools: boolean;
}

/** Finds, checks and filters: the one run that the CLI, the Action and the library share. */
export async function runLint(options: RunOptions, catalogue: Catalogue): Promise<LintRun> {
  const { workspace, validateOnly } = options;
  const view = new WorkingTree();
  const baseline = validateOnly
    ? undefined
    : new Baseline(workspace, view, options.baseline, options.baselineChange);
  const found = await checkPaths(options, catalogue, view);
  const locked = await lockedFindings(options, catalogue, view);
  const examined = locked ? joined(found.examined, locked.results) : found.examined;
  const checked = examined.filter(({ contents }) => contents !== "nothing");
  const withoutBaseline = () => ({
    findings: examined.flatMap(({ diagnostics }) => withoutHeldBack(diagnostics)),
    known: 0,
    stale: 0,
  });
  const { passedOver, hasTools } = found;
  // A path that the configuration empties was still checked, if the locked rules report on it.
  const emptySearches = found.emptySearches.flatMap(({ path, why }) =>
    !locked?.results.length || locked.emptyPaths.includes(path) ? why : [],
  );
  const fileFailures = new Set([...found.fileFailures, ...(locked?.failures ?? [])]);
  const failures = [...found.searchFailures, ...emptySearches, ...fileFailures];
  const exists = (path: string) => view.kindOf(resolve(workspace.cwd, path)) !== undefined;
  return {
    ...(baseline?.isInUse && examined.length > 0
      ? await baseline.apply(examined, catalogue)
      : withoutBaseline()),
    checked,
    files: checked.length,
    passedOver,
    fixed: checked.filter(({ fixed }) => fixed).length,
    unfixed: checked.flatMap(({ unfixed }) => unfixed ?? []),
    failures,
    hasOnlyAgents: checked.length > 0 && checked.every(({ contents }) => contents === "agents"),
    hasTools,
    lacksContracts:
      checked.length === 0 &&
      failures.length > 0 &&
      failures.length === emptySearches.length &&
      options.paths.every(exists),
  };
}

/** What the locked rules find once the configuration leaves nothing out. */
async function lockedFindings(
  options: RunOptions,
  { rules }: Catalogue,
  view: RepositoryView,
): Promise<{ results: Checked[]; emptyPaths: string[]; failures: string[] } | undefined> {
  const { workspace, paths, schemas, skipUnrelated, validateOnly } = options;
  const { config } = workspace;
  const locked = lockedIn(config);
  const leavesOut = config.ignore.length > 0 || config.include !== undefined;
  if (locked.length === 0 || !leavesOut || validateOnly || (options.input && paths.length === 0))
    return undefined;
  const include = config.include && [".", ...config.include.filter((glob) => !glob.startsWith("!"))];
  const whole = { ...workspace, config: { ...config, include, ignore: [] } };
  const catalogue = new Catalogue(rules.filter(({ id }) => locked.includes(id) || id === SYNTAX_RULE));
  const found = await checkPaths({ workspace: whole, paths, schemas, skipUnrelated }, catalogue, view);
  // The other rules did not run, so their entries in a baseline are not stale.
  const skipped = rules.map(({ id }) => id);
  const results = found.examined.flatMap((one) => {
    // No enforcer loads data that cannot be read. Code that is too large or too odd to parse may still run.
    const isCode = carrierOf(one.path) === SCRIPT;
    const diagnostics = one.diagnostics.filter(({ rule }) => isCode || locked.includes(rule));
    return diagnostics.length > 0 ? { ...one, diagnostics, skipped } : [];
  });
  // A folder that cannot be searched, such as a database's volume, is ordinary, and no commit can make one.
  return { results, emptyPaths: found.emptySearches.map(({ path }) => path), failures: found.fileFailures };
}
