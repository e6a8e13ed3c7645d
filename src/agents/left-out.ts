/** Which files a search for tools or for contracts in code leaves out as tests, or as vendored or built code. */
import { basename, dirname, join } from "node:path";
import { memoized } from "../base/memo.js";
import { isWithin } from "../repository/paths.js";
import { isCompiledTest, isGenerated, isTest, subjectOfTest } from "../repository/source-files.js";
import type { RepositoryView } from "../repository/view.js";
import { MANIFESTS } from "./manifests.js";

/** Nobody keeps their own source under these names. */
const PLAIN_FOLDER =
  /(?:^|\/)(?:__\w*(?:tests|mocks|fixtures|snapshots)__|testdata|bower_components|site-packages|\.(?:venv|yarn|next|nuxt))\//i;
const DECLARATIONS = /\.d\.[cm]?ts$/i;

/** The packages of other languages have their `vendor` and `test` folders too. */
const PACKAGE_FILES = [
  ...MANIFESTS,
  "deno.jsonc",
  "go.mod",
  "composer.json",
  "Gemfile",
  "Cargo.toml",
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
];

/**
 * Judges paths from `start`, so that a folder that was asked for is searched. A folder's path ends in a slash.
 * A name such as `test`, `vendor` or `build` counts at the top of a package. Deeper, it may be a route or a topic.
 */
export function leftOutBelow(start: string, view: RepositoryView, root: string): (path: string) => boolean {
  const isTop = memoized(
    (folder: string) =>
      folder === root || PACKAGE_FILES.some((name) => view.kindOf(join(folder, name)) === "file"),
  );
  // A test beside its subject, as `route.test.ts` is beside `route.ts`, says nothing of their folder.
  const holdsTests = memoized((folder: string) => {
    const names = view
      .list(start)
      .files.filter((file) => isWithin(folder, file))
      .map((file) => basename(file));
    const stems = new Set(names.filter((name) => !isTest(name)).map((name) => name.replace(/\.\w+$/, "")));
    return names.map(subjectOfTest).some((subject) => subject !== undefined && !stems.has(subject));
  });

  return (path) => {
    if (PLAIN_FOLDER.test(path) || DECLARATIONS.test(path)) return true;
    if (!isTest(path) && !isGenerated(path)) return false;
    const steps = path.split("/");
    const name = steps.pop() ?? "";
    // Only the folder is in question, so `agent.min.js` is asked about as `.js`.
    const ending = name.replace(/^.*\./, ".");
    return (
      isTest(name) ||
      isCompiledTest(path) ||
      steps.some((step, depth) => {
        const folder = join(start, ...steps.slice(0, depth + 1));
        const parent = dirname(folder);
        if (!isTest(`${step}/`)) return isGenerated(`${step}/${ending}`) && isTop(parent);
        return isTop(parent) || (basename(parent) === "src" && isTop(dirname(parent))) || holdsTests(folder);
      })
    );
  };
}
