/** Finds the files that use an agent, or a function that declares one or a tool, without ever saying "tool". */
import { basename, dirname } from "node:path";
import { groupByKeys } from "../../base/group.js";
import { memoized } from "../../base/memo.js";
import type { Span } from "../../base/source/node.js";
import { escapeRegExp } from "../../base/text/escape.js";
import { type RepositoryView, textIn } from "../../repository/view.js";
import type { Run, Sighting } from "./evaluate/run.js";
import type { Class, Closure } from "./evaluate/values.js";
import { recogniseCall } from "./recognise.js";
import { isPython } from "./scripts.js";

/** A name that other files may import, and the file that has it. */
export interface Export {
  readonly file: string;
  readonly name: string;
}

/** What may be given other arguments from elsewhere, for each declaration among some sightings. */
export function exportsBehind(sightings: readonly Sighting[], run: Run): Export[] {
  const found = new Map<string, Export>();
  const add = (file: string, name?: string) => name && found.set(`${file}\0${name}`, { file, name });
  const entriesAt = memoized<Span, Set<Span | undefined>>(() => new Set());
  for (const { value, entry } of sightings) {
    if (value.kind !== "call" || !value.source.isSearched) continue;
    if (value.path === "" && !value.source.mentionsTools(value.span)) continue;
    const entries = entriesAt(value.span);
    if (entries.has(entry?.span)) continue;
    entries.add(entry?.span);
    run.inspect(value, () => {
      const { tools, attachments } = recogniseCall(value);
      const isDeclaration = attachments.length > 0 || tools.some(({ owner }) => owner);
      if (!isDeclaration) return;
      if (!value.within && attachments.some(({ isModelCall }) => !isModelCall))
        add(value.source.path, value.variable?.name);
      // The function that holds it, and the one with no known caller that led there.
      add(value.source.path, value.within?.name);
      const caller = entry && "node" in entry ? (entry as Closure | Class) : undefined;
      if (caller && (caller.kind === "class" || caller.node.code().parameters.length > 0))
        add(caller.source.path, (caller.node.name ?? caller.variable)?.name);
    });
  }
  return [...found.values()];
}

/** What an import calls a file: `agent` for agent.py, and `shop` for shop/index.ts. */
function moduleNameOf(file: string): string {
  const stem = basename(file).replace(/\.\w+$/, "");
  return /^(?:index|__init__)$/.test(stem) ? basename(dirname(file)) : stem;
}

/** Those of some files that name an export, and its module or its folder. */
export function usersOf(
  exports: readonly Export[],
  files: readonly string[],
  view: RepositoryView,
): string[] {
  if (exports.length === 0) return [];
  const byName = groupByKeys(exports, ({ name }) => [name]);
  const names = new RegExp(`(?<![\\w$])(?:${[...byName.keys()].map(escapeRegExp).join("|")})(?![\\w$])`, "g");
  return files.filter((file) => {
    const text = textIn(view, file);
    const imports = () => text.match(/^.*\b(?:import|from|require)\b.*$/gm)?.join("\n") ?? "";
    const used = [...new Set(text.match(names))].flatMap((name) => byName.get(name) ?? []);
    const lines = used.length > 0 ? imports() : "";
    const words = new Set(lines.split(/[^\w-]+/));
    return used.some(
      (one) =>
        isPython(one.file) === isPython(file) &&
        (words.has(moduleNameOf(one.file)) || words.has(basename(dirname(one.file)))),
    );
  });
}
