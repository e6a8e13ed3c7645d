// Which source files a search leaves out. Each test takes a path from where the search began, with forward
// slashes, so that a folder that was asked for is searched whatever it is called.
import { MAX_BYTES } from "../base/source/faults.js";

const TEST_FOLDER = /(?:^|\/)(?:tests?|__\w*(?:tests|mocks|fixtures|snapshots)__|testdata|e2e|cypress)\//i;
const TEST_FILE =
  /[.-](?:test|spec|test-d)\.[cm]?[jt]sx?$|(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?|conftest)\.py$/i;
/** Go's and Rust's files, Gradle's source sets such as `src/jvmTest`, and .NET's projects such as `App.Tests`. */
const COMPILED_TEST =
  /_test\.go$|(?:^|[/_])tests\.rs$|(?:^|\/)src\/(?:\w+Test|testFixtures)\/.*\.(?:java|kt)$|\.\w*Tests?\/.*\.cs$/;

const VENDORED_FOLDER =
  /(?:^|\/)(?:vendor|third_party|bower_components|site-packages|\.?venv|\.yarn|\.next|\.nuxt)\//i;
/** Only JavaScript is taken for output: TypeScript or Python in a folder called `build` is somebody's source. */
const BUILT_FILE =
  /(?:^|\/)(?:dist|build|out|coverage)\/.*\.[cm]?js$|\.(?:min|bundle)\.[cm]?js$|\.d\.[cm]?ts$/i;

export const isCompiledTest = (path: string) => COMPILED_TEST.test(path);

export const isTest = (path: string) =>
  TEST_FOLDER.test(path) || TEST_FILE.test(path) || isCompiledTest(path);

/** What a file tests, if its name is a test's: `route` for `route.test.ts` and `test_route.py`. */
export const subjectOfTest = (name: string) =>
  TEST_FILE.test(name) ? name.replace(/^test_|(?:[._-](?:test|spec|test-d))?\.\w+$/gi, "") : undefined;

/** Vendored, built or minified. */
export const isGenerated = (path: string) => VENDORED_FOLDER.test(path) || BUILT_FILE.test(path);

const MINIFIED_BYTES = 20_000;
const MINIFIED_LINE_BYTES = 500;

/** Code with its spaces taken out. A person writes about one of these on a line at most, and a prompt has none. */
const SQUEEZED = /\)\{|=>\{|\S&&\S|[;{}]return\b/g;
const MINIFIED_LINE_MARKS = 2;

/** Whether JavaScript is minified: it is large, and its lines are on average very long and full of code. */
export function isMinified(content: Buffer): boolean {
  if (content.length < MINIFIED_BYTES) return false;
  const text = content.toString("latin1");
  const lines = text.split("\n").length;
  if (text.length / lines <= MINIFIED_LINE_BYTES) return false;
  // Past the limit nothing is parsed, so one line of data is best taken for generated.
  return content.length > MAX_BYTES || (text.match(SQUEEZED)?.length ?? 0) / lines > MINIFIED_LINE_MARKS;
}
