import { resolve } from "node:path";
import type { Catalogue } from "../catalogue.js";
import { lintSource, type Report } from "../engine.js";
import { type Found, toFound } from "../finding.js";
import { fixText } from "../fix.js";
import { compileSchema } from "../../base/schema/compile.js";
import type { Validator } from "../../base/schema/violations.js";
import { Lines } from "../../base/source/lines.js";
import { parseFile } from "../../base/source/parse.js";
import { quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { readNamed, replaceFile } from "../../repository/files.js";
import { relativeTo } from "../../repository/paths.js";
import { settingsFor } from "./patterns.js";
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

export interface Checked {
  /** From `cwd`. */
  readonly file: string;
  readonly findings: readonly Found[];
  /** Findings to show if the baseline hides all the schema errors. */
  readonly heldBack: readonly Found[];
  /** The ids of the rules that did not run on all of it. */
  readonly skipped: readonly string[];
  readonly fixed?: boolean;
  /** Why it could not be checked. */
  readonly failure?: string;
}

/** Checks a file, or content that stands for it. It never throws: one bad file must not hide another. */
export type Checker = (path: string, content?: Buffer) => Promise<Checked>;

export async function createChecker(job: Job, catalogue: Catalogue): Promise<Checker> {
  const { cwd, root, config } = job.workspace;
  const schemaFiles = [...config.schemas.map((file) => resolve(root, file)), ...(job.schemas ?? [])];
  const schemas = await Promise.all(
    [...new Set(schemaFiles.map((file) => resolve(cwd, file)))].map((file) => loadSchema(file, cwd)),
  );
  const settingsOf = settingsFor(job.workspace);

  return async (path, given) => {
    const file = relativeTo(cwd, path);
    try {
      const plan = { catalogue, schemas, settings: job.validateOnly ? undefined : settingsOf(path) };
      const content = given ?? readNamed(path, file);
      const fixed = job.fix ? fixText(content, file, plan) : undefined;
      if (fixed !== undefined) await replaceFile(path, file, fixed);
      const source = parseFile(fixed ?? content, file);
      const { reports, heldBack, skipped, lines } = lintSource(
        job.validateOnly ? { ...source, comments: [] } : source,
        plan,
      );
      const found = (report: Report) => toFound(file, report, source.text, lines);
      return {
        file,
        findings: reports.map(found),
        heldBack: heldBack.map(found),
        skipped: [...skipped],
        fixed: fixed !== undefined,
      };
    } catch (error) {
      const reason = reasonOf(error);
      return {
        file,
        findings: [],
        heldBack: [],
        skipped: [],
        failure: reason.startsWith("cannot ") ? reason : `cannot check ${quote(file)}: ${reason}`,
      };
    }
  };
}

async function loadSchema(path: string, cwd: string): Promise<Validator> {
  const name = relativeTo(cwd, path);
  const { text, documents, faults } = parseFile(readNamed(path, name), name);
  for (const { span, message } of faults)
    throw new Error(`${name}:${new Lines(text).lineAt(span.start)}: ${message}`);
  return compileSchema(documents[0]?.value).catch((error: unknown) => {
    throw new Error(`${quote(name)} is not a usable JSON Schema: ${reasonOf(error)}`, { cause: error });
  });
}
