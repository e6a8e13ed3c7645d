// Which source files a search leaves out. Each test takes a path from where the search began, with forward
// slashes, so that a folder that was asked for is searched whatever it is called.

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|__tests__|__mocks__|__fixtures__|__snapshots__|testdata|e2e|cypress)\//i;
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

export const isTest = (path: string) =>
  TEST_FOLDER.test(path) || TEST_FILE.test(path) || COMPILED_TEST.test(path);

/** Vendored, built or minified. */
export const isGenerated = (path: string) => VENDORED_FOLDER.test(path) || BUILT_FILE.test(path);

const MINIFIED_BYTES = 20_000;
const MINIFIED_LINE_BYTES = 500;

/** Whether JavaScript is minified, whatever its name: it is large, and its lines are very long on average. */
export function isMinified(file: string, content: Buffer): boolean {
  if (!/\.[cm]?js$/i.test(file) || content.length < MINIFIED_BYTES) return false;
  return content.length / content.toString("latin1").split("\n").length > MINIFIED_LINE_BYTES;
}
