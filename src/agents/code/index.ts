/** Finds tools in JavaScript, TypeScript and Python, without running any of it. */
import { basename } from "node:path";
import type { Comment } from "../../base/source/node.js";

import type { Inventory } from "../model.js";
import type { CodeSearch } from "./inventory.js";
import type { ScriptResolver } from "./javascript/resolve.js";
import type { Project } from "./project.js";
import { readerFor } from "./scripts.js";
import { specifiersIn } from "./specifiers.js";
import { hasSchemaKeys, hasToolWords, makesAgents } from "./words.js";

/** What a quick look at a file's whole text shows. */
export interface Look {
  /** If not, it is parsed only if a tool is imported from it. */
  readonly mayHoldTools: boolean;
  /** What it may import. */
  readonly specifiers: readonly string[];
}

export function lookAtCode(file: string, content: Buffer): Look {
  const text = content.toString("latin1");
  return {
    mayHoldTools:
      hasToolWords(text) || hasSchemaKeys(text) || makesAgents(text) || /tool/i.test(basename(file)),
    specifiers: specifiersIn(file, text),
  };
}

/** The agents and tools that some files define or attach. Imports are followed anywhere in the project. */
export async function toolsInCode(
  request: CodeSearch,
  project: Project,
  resolver: ScriptResolver,
): Promise<Inventory> {
  if (request.files.length === 0) return { agents: [], tools: [], open: [] };
  const [{ inventoryOf }, read] = await Promise.all([import("./inventory.js"), readerFor(request.files)]);
  return inventoryOf(request, project, resolver, read);
}

/** A source file's comments, for suppressions. */
export async function commentsIn(file: string, content: Buffer): Promise<Comment[]> {
  return (await readerFor([file]))(file, content).comments();
}
