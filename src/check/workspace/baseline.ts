import { dirname, join, resolve } from "node:path";
import { failure, readNamed, replaceFile } from "../../repository/files.js";
import { ancestry, relativeTo } from "../../repository/paths.js";
import { rewriteFile } from "../../repository/rewrite.js";
import type { RepositoryView } from "../../repository/view.js";
import { type BaselineEntry, baselineItems, formatBaseline, keyOf, parseBaseline } from "../baseline.js";
import type { Catalogue } from "../catalogue.js";
import type { Diagnostic } from "../diagnostic.js";
import { withoutHeldBack } from "../filter.js";
import { SYNTAX_RULE } from "../rule.js";
import type { Checked } from "./checker.js";
import type { Workspace } from "./workspace.js";

const DEFAULT_NAME = "aclint.baseline.json";

/** `update` records every finding. `prune` only drops what is gone, so it can never hide a new one. */
export type BaselineChange = "update" | "prune";

/** Where the baseline is, or would be: as named, beside the configuration, or the nearest from `cwd` up. */
export function baselinePath(workspace: Workspace, view: RepositoryView, named: string | undefined): string {
  const { cwd, root, config, configFiles } = workspace;
  if (named !== undefined) return resolve(cwd, named);
  if (configFiles.length > 0) return resolve(root, config.baseline ?? DEFAULT_NAME);
  return (
    ancestry(cwd)
      .map((folder) => join(folder, DEFAULT_NAME))
      .find((file) => view.kindOf(file)) ?? join(cwd, DEFAULT_NAME)
  );
}

export class Baseline {
  readonly #path: string;
  readonly #name: string;
  readonly #content: Buffer | undefined;
  readonly #entries: readonly BaselineEntry[];

  constructor(
    workspace: Workspace,
    private readonly view: RepositoryView,
    named?: string,
    private readonly change?: BaselineChange,
  ) {
    this.#path = baselinePath(workspace, view, named);
    this.#name = relativeTo(workspace.cwd, this.#path);
    const mustExist =
      change === "prune" || (change !== "update" && (named ?? workspace.config.baseline) !== undefined);
    const present = mustExist || view.kindOf(this.#path) !== undefined;
    this.#content = present ? readNamed(this.#name, () => view.read(this.#path, "whole")) : undefined;
    this.#entries = this.#content ? parseBaseline(this.#content, this.#name) : [];
  }

  get isInUse(): boolean {
    return this.#entries.length > 0 || this.change !== undefined;
  }

  /** Leaves the known findings out, after making whichever change was asked for. */
  async apply(results: readonly Checked[], catalogue: Catalogue) {
    const folder = dirname(this.#path);
    const checked = new Map(results.map((result) => [relativeTo(folder, result.path), result]));
    const current = this.#entriesFor(checked);
    const currentKeys = new Set(Array.from(current.values(), keyOf));
    // An entry stays unless this run could have matched it, so a partial run loses nothing.
    const live = this.#entries.filter((entry) => {
      const result = checked.get(entry.file);
      if (!result) return this.view.kindOf(resolve(folder, entry.file)) !== undefined;
      return (
        currentKeys.has(keyOf(entry)) || result.skipped.includes(entry.rule) || !catalogue.find(entry.rule)
      );
    });

    const kept = this.change === "update" ? [...live, ...current.values()] : live;
    if (this.change) await this.#write(formatBaseline(kept));
    const keptKeys = new Set(kept.map(keyOf));
    const known = new Set([...current].filter(([, entry]) => keptKeys.has(keyOf(entry))).map(([one]) => one));
    const all = results.flatMap(({ diagnostics }) => withoutHeldBack(diagnostics, (one) => known.has(one)));
    const findings = all.filter((one) => !known.has(one));
    return {
      findings,
      known: all.length - findings.length,
      stale: this.change ? 0 : this.#entries.length - live.length,
    };
  }

  /** An entry belongs to the file that was checked, even if its finding is shown in another. */
  #entriesFor(checked: ReadonlyMap<string, Checked>): Map<Diagnostic, BaselineEntry> {
    const stored = new Set(this.#entries.map(keyOf));
    return new Map(
      [...checked].flatMap(([file, { diagnostics }]) => {
        const recordable = diagnostics.filter(({ rule, isLocked }) => rule !== SYNTAX_RULE && !isLocked);
        const items = baselineItems(recordable, (rule, item) => stored.has(keyOf({ file, rule, item })));
        return Array.from(items, ([one, item]) => [one, { file, rule: one.rule, item }] as const);
      }),
    );
  }

  async #write(text: string): Promise<void> {
    if (!this.#content) return replaceFile(this.#path, this.#name, text);
    await rewriteFile(this.#path, this.#content, text).catch((error: unknown) => {
      throw failure("write", this.#name, error);
    });
  }
}
