import { basename, dirname } from "node:path";
import { relativeTo, repositoryRoot } from "../../../repository/paths.js";

const EXAMPLE_NAME = /[._-](?:example|sample|template)[._-]|^(?:example|sample)[_-]/i;
const EXAMPLE_FOLDER = /(?:^|\/)(?:docs?|examples?|samples?)\//i;
/** Clients that have no reader here keep their settings in hidden folders too, such as `.roo`. */
const HIDDEN = /(?:^|\/)\./;

/** Whether a file's path says that it is an example. The folders above its repository say nothing. */
export function isExample(file: string): boolean {
  const path = relativeTo(repositoryRoot(dirname(file)) ?? dirname(file), file);
  return EXAMPLE_NAME.test(basename(file)) || (EXAMPLE_FOLDER.test(path) && !HIDDEN.test(path));
}
