import { resolve } from "node:path";
import { compileSchema } from "../../base/schema/compile.js";
import type { Validator } from "../../base/schema/violations.js";
import { Lines } from "../../base/source/lines.js";
import { parseFile } from "../../base/source/parse.js";
import { quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { type Contents, contentsOf } from "../../carriers/contents.js";
import { parseSource } from "../../carriers/index.js";
import { readNamed } from "../../repository/files.js";
import { relativeTo } from "../../repository/paths.js";
import { rewriteFile } from "../../repository/rewrite.js";
import type { RepositoryView } from "../../repository/view.js";
import type { Catalogue } from "../catalogue.js";
import { checkExamined, type Outcome, type Plan } from "../engine.js";
import { examine } from "../examine.js";
import { fixText } from "../fix.js";
import { contractsLoadedBy } from "./loaded-contracts.js";
import { settingsFor } from "./patterns.js";
import type { SourceReader } from "./source-tools.js";
import type { Workspace } from "./workspace.js";

/** How to check each file of a run. Plain data, so that it can be sent to another thread. */
export interface Job {
  readonly workspace: Workspace;
  /** Schema files beyond the configuration's, from `cwd`. */
  readonly schemas?: readonly string[];
  readonly fix?: boolean;
  /** Syntax and schema alone, whatever settings and suppressions say. */
  readonly validateOnly?: boolean;
}

export interface Checked extends Outcome {
  /** Absolute, and from `cwd`. */
  readonly path: string;
  readonly file: string;
  /** "agents" is a file that was checked only for those. */
  readonly contents: Contents | "agents";
  readonly fixed?: boolean;
  /** Why it was left alone, although it has fixes. */
  readonly unfixed?: string;
  /** Why it could not be checked. */
  readonly failure?: string;
}

/** Checks a file, or content that stands for it. It never throws: one bad file must not hide another. */
export type Checker = (path: string, content?: Buffer) => Promise<Checked>;

export async function createChecker(job: Job, catalogue: Catalogue, view: RepositoryView): Promise<Checker> {
  const { cwd, root, config } = job.workspace;
  const schemaFiles = [...config.schemas.map((file) => resolve(root, file)), ...(job.schemas ?? [])];
  const schemas = await Promise.all(
    [...new Set(schemaFiles.map((file) => resolve(cwd, file)))].map((file) => loadSchema(file, cwd, view)),
  );
  const settingsOf = settingsFor(job.workspace);
  let sourceReader: SourceReader | undefined;

  /** The content to go on with, and what became of the file. */
  async function fix(path: string, file: string, original: Buffer, plan: Plan) {
    const text = job.fix ? fixText(original, file, plan, config.wrappers) : undefined;
    if (text === undefined) return { content: original };
    try {
      await rewriteFile(path, original, text);
      return { content: text, fixed: true };
    } catch (error) {
      return { content: view.read(path), unfixed: `${quote(file)} was not fixed: ${reasonOf(error)}` };
    }
  }

  return async (path, given) => {
    const file = relativeTo(cwd, path);
    try {
      const settings = job.validateOnly ? undefined : settingsOf(path);
      const plan = { catalogue, schemas, settings, contractsAt: contractsLoadedBy(path, cwd, view) };
      const { content, ...fixing } = await fix(
        path,
        file,
        given ?? readNamed(file, () => view.read(path)),
        plan,
      );
      const source = parseSource(content, file, config.wrappers);
      const alone = examine(file, job.validateOnly ? { ...source, comments: [] } : source, plan);
      const hasSources =
        !job.validateOnly && alone.documents.some(({ input }) => input.table.sources.length > 0);
      // The readers of tools are loaded only for a contract that needs them.
      if (hasSources) sourceReader ??= new (await import("./tool-readers.js")).SourceReader(view, cwd);
      const examined = hasSources && sourceReader ? await sourceReader.addTo(alone, path) : alone;
      return { path, file, contents: contentsOf(source), ...fixing, ...checkExamined(examined, plan) };
    } catch (error) {
      const reason = reasonOf(error);
      const failure = reason.startsWith("cannot ") ? reason : `cannot check ${quote(file)}: ${reason}`;
      return { path, file, contents: "contracts", diagnostics: [], skipped: [], failure };
    }
  };
}

async function loadSchema(path: string, cwd: string, view: RepositoryView): Promise<Validator> {
  const name = relativeTo(cwd, path);
  const { text, documents, faults } = parseFile(
    readNamed(name, () => view.read(path)),
    name,
  );
  for (const { span, message } of faults)
    throw new Error(`${name}:${new Lines(text).lineAt(span.start)}: ${message}`);
  return compileSchema(documents[0]?.value).catch((error: unknown) => {
    throw new Error(`${quote(name)} is not a usable JSON Schema: ${reasonOf(error)}`, { cause: error });
  });
}
