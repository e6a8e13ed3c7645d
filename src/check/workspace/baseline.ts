import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type BaselineEntry, formatBaseline, keyOf, parseBaseline } from "../baseline.js";
import type { Catalogue } from "../catalogue.js";
import type { Found } from "../finding.js";
import { SCHEMA_RULE, SYNTAX_RULE } from "../rule.js";
import type { Checked } from "./checker.js";
import { readNamed, replaceFile } from "../../repository/files.js";
import { ancestry, relativeTo } from "../../repository/paths.js";
import type { Workspace } from "./workspace.js";

const DEFAULT_NAME = "aclint.baseline.json";

/** `update` records every finding. `prune` only drops what is gone, so it can never hide a new one. */
export type BaselineChange = "update" | "prune";

/** Where the baseline is, or would be: as named, beside the configuration, or the nearest from `cwd` up. */
export function baselinePath(
  workspace: Workspace,
  named: string | undefined,
  exists: (file: string) => boolean = existsSync,
): string {
  const { cwd, root, config, configFile } = workspace;
  if (named !== undefined) return resolve(cwd, named);
  if (configFile !== undefined) return resolve(root, config.baseline ?? DEFAULT_NAME);
  return (
    ancestry(cwd)
      .map((folder) => join(folder, DEFAULT_NAME))
      .find(exists) ?? join(cwd, DEFAULT_NAME)
  );
}

export class Baseline {
  readonly #path: string;
  readonly #cwd: string;
  readonly #entries: readonly BaselineEntry[];
  readonly #change: BaselineChange | undefined;

  constructor(workspace: Workspace, named?: string, change?: BaselineChange) {
    this.#path = baselinePath(workspace, named);
    this.#cwd = workspace.cwd;
    this.#change = change;
    const mustExist =
      change === "prune" || (change !== "update" && (named ?? workspace.config.baseline) !== undefined);
    const present = mustExist || existsSync(this.#path);
    this.#entries = present ? parseBaseline(readNamed(this.#path, this.#name, readFileSync), this.#name) : [];
  }

  get isInUse(): boolean {
    return this.#entries.length > 0 || this.#change !== undefined;
  }

  get #name(): string {
    return relativeTo(this.#cwd, this.#path);
  }

  /** Leaves the known findings out, after making whichever change was asked for. */
  async apply(results: readonly Checked[], catalogue: Catalogue) {
    const folder = dirname(this.#path);
    const fromBaseline = (file: string) => relativeTo(folder, resolve(this.#cwd, file));
    const entryOf = ({ file, rule, item }: Found): BaselineEntry => ({
      file: fromBaseline(file),
      rule,
      item,
    });
    const current = results
      .flatMap(({ findings, heldBack }) => [...findings, ...heldBack])
      .filter(({ rule }) => rule !== SYNTAX_RULE)
      .map(entryOf);
    const currentKeys = new Set(current.map(keyOf));
    const checked = new Map(results.map((result) => [fromBaseline(result.file), result]));
    // An entry stays unless this run could have matched it, so a partial run loses nothing.
    const live = this.#entries.filter((entry) => {
      const result = checked.get(entry.file);
      if (!result) return existsSync(resolve(folder, entry.file));
      return (
        currentKeys.has(keyOf(entry)) || result.skipped.includes(entry.rule) || !catalogue.find(entry.rule)
      );
    });

    const kept = this.#change === "update" ? [...live, ...current] : live;
    if (this.#change) await replaceFile(this.#path, this.#name, formatBaseline(kept));
    const keptKeys = new Set(kept.map(keyOf));
    const isNew = (found: Found) => found.rule === SYNTAX_RULE || !keptKeys.has(keyOf(entryOf(found)));
    const all = results.flatMap(({ findings, heldBack }) => {
      const told = findings.some((found) => found.rule === SCHEMA_RULE && isNew(found));
      return told ? findings : [...findings, ...heldBack].sort((a, b) => a.line - b.line);
    });
    const findings = all.filter(isNew);
    return {
      findings,
      known: all.length - findings.length,
      stale: this.#change ? 0 : this.#entries.length - live.length,
    };
  }
}
