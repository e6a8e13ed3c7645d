import { defineRule } from "../../src/check/rule.js";
import { dotted, pointer, type Path } from "../../src/base/data.js";
import { quote } from "../../src/base/text/escape.js";
import { didYouMean, typos } from "../../src/base/text/nearest.js";
import { unknownKeys } from "./unknown-keys.js";
import page from "./README.md";

/** Words that people mean, although each is a letter or two from one of ours. */
const ORDINARY_WORDS = new Set(
  "stage stats disk code model node score links approved relay requires provision provisioned provisioning sources".split(
    " ",
  ),
);

const APPROVAL_KEYS = ["approvals", "approval_points", "guardrails"];
const TOP_LEVEL_KEYS = [
  ...APPROVAL_KEYS,
  "permissions",
  "side_effects",
  "constraints",
  "lifecycle",
  "risk",
  "provisional",
];
const PARENTS = new Map([
  ...["rate_limit", "budgets", "fail_closed"].map((key) => [key, "guardrails"] as const),
  ...["idle_behavior", "initiation"].map((key) => [key, "lifecycle"] as const),
]);

function nearMiss(key: string, known: readonly string[]): string | undefined {
  if (ORDINARY_WORDS.has(key.toLowerCase())) return undefined;
  const abbreviated = /^(max|min)$/i.test(key) && known.find((name) => name === `${key.toLowerCase()}imum`);
  if (abbreviated) return abbreviated;
  const allowed = (name: string) => (Math.min(key.length, name.length) < 8 ? 1 : 2);
  const near = known.filter((name) => typos(key, name) <= allowed(name));
  return near.sort((a, b) => typos(key, a) - typos(key, b))[0];
}

/** Where a control key belongs, if that is not where it stands. */
function homeOf(key: string, path: Path): string | undefined {
  if (path.length === 0) return PARENTS.has(key) ? `under ${String(PARENTS.get(key))}` : undefined;
  // An entry may well describe its own risk or permissions; it cannot carry its own approvals.
  return (path.length === 1 ? TOP_LEVEL_KEYS : APPROVAL_KEYS).includes(key) ? "to the top level" : undefined;
}

export default defineRule({
  id: "AC002",
  name: "misspelled-key",
  severity: "error",
  summary: "A key is nearly a known one, or a control stands where nothing reads it.",
  page,
  reads: [],

  *check(_, { written: { root, violations } }) {
    const reported = new Set(violations.filter(({ at }) => at === "key").map(({ path }) => pointer(path)));
    for (const { path, key, known } of unknownKeys(root.value)) {
      if (reported.has(pointer([...path, key]))) continue;
      const place = { path: [...path, key], at: "key" } as const;
      const home = homeOf(key, path);
      const meant = nearMiss(key, known);
      if (home) {
        yield {
          ...place,
          message: `${quote(key)} is not read ${path.length > 0 ? `under ${dotted(path)}` : "at the top level"}, so it does not apply`,
          help: `move it ${home}`,
        };
      } else if (meant) {
        const loss =
          path.length === 0 && meant.endsWith("s") ? `the ${meant.replace("_", " ")} under it do` : "it does";
        yield {
          ...place,
          message: `${quote(key)} is not a ${path.length > 0 ? `key of ${dotted(path)}` : "contract key"}, so ${loss} not apply`,
          help: didYouMean(meant),
          suggestion: { path: place.path, renameTo: meant },
        };
      }
    }
  },
});
