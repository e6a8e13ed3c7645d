// The part of a run that checks agents. It is a check of each file, like any other, with no contract in it.
import { relativeTo } from "../../repository/paths.js";
import type { Catalogue } from "../catalogue.js";
import { checkExamined, type Outcome } from "../engine.js";
import { identityOf } from "../filter.js";
import { readsAgents, type SourceText } from "../rule.js";
import type { FoundAgents } from "./agent-reader.js";
import type { Checked } from "./checker.js";
import { settingsFor } from "./patterns.js";
import type { Workspace } from "./workspace.js";

/** Whether a rule that reads agents is on for any file. If none is, the finder is never loaded. */
export function wantsAgents({ rules }: Catalogue, { config }: Workspace): boolean {
  return rules.filter(readsAgents).some(({ id, severity }) => {
    const overridden = config.overrides.flatMap((override) => override.rules.get(id)?.severity ?? []);
    return [config.rules.get(id)?.severity ?? severity, ...overridden].some((one) => one !== "off");
  });
}

/** A file that holds no agent has a result too, so that the baseline can tell that its entries are stale. */
export function checkAgents(
  { graph, complete }: FoundAgents,
  workspace: Workspace,
  catalogue: Catalogue,
): Checked[] {
  const settingsOf = settingsFor(workspace);
  function check(path: string, { file, text, comments }: SourceText) {
    const source = { text, comments, documents: [], faults: [] };
    const examined = { file, source, documents: [], calls: [], graph, mayLackAgents: !complete.has(path) };
    return checkExamined(examined, { catalogue, settings: settingsOf(path) });
  }
  // The files with no agent are many, and all alike.
  let ofNoAgent: Outcome | undefined;
  return [...new Set([...graph.files.keys(), ...complete])].sort().map((path) => {
    const source = graph.files.get(path);
    if (source) return { path, file: source.file, contents: "agents", ...check(path, source) };
    const file = relativeTo(workspace.cwd, path);
    return {
      path,
      file,
      contents: "nothing",
      ...(ofNoAgent ??= check(path, { file, text: "", comments: [] })),
    };
  });
}

/** One result for each file, from two checks of the same files. Code can hold both a contract and an agent. */
export function joined(first: readonly Checked[], second: readonly Checked[]): Checked[] {
  const byPath = new Map(first.map((result) => [result.path, result]));
  // Both may report one thing, such as a malformed suppression.
  const said = new Set(first.flatMap(({ diagnostics }) => diagnostics.map(identityOf)));
  for (const result of second) {
    const other = byPath.get(result.path);
    const diagnostics = result.diagnostics.filter((one) => !said.has(identityOf(one)));
    if (!other) {
      byPath.set(result.path, { ...result, diagnostics });
      continue;
    }
    byPath.set(result.path, {
      ...other,
      contents: other.contents === "nothing" ? result.contents : other.contents,
      diagnostics: [...other.diagnostics, ...diagnostics],
      skipped: other.skipped.filter((id) => result.skipped.includes(id)),
    });
  }
  return [...byPath.values()];
}
