// The schema allows unknown keys, and nothing reads them. This finds those that were meant to be read.
import { dotted, isExtension, isList, isMap, type Path } from "../base/data.js";
import { list, type Schema } from "../base/schema/vocabulary.js";
import { quote } from "../base/text/escape.js";
import { didYouMean, typos } from "../base/text/nearest.js";
import { looksLikeControl } from "./control-words.js";
import { resourceKeyOf } from "./declarations.js";
import type { Contract, IgnoredKey } from "./model.js";
import { APPROVAL_POINT, COMMON, ONLY_1_2, VERSION_1 } from "./schemas.js";

/** Every key that any version has, because the reader takes them all on any version. */
const ALL_KEYS: Schema = {
  properties: {
    ...VERSION_1.properties,
    ...COMMON.properties,
    ...ONLY_1_2.properties,
    approval_points: list("", APPROVAL_POINT),
  },
};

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
const PARENTS = new Map<string, Path>([
  ...["rate_limit", "budgets", "fail_closed"].map((key) => [key, ["guardrails"]] as const),
  ...["idle_behavior", "initiation"].map((key) => [key, ["lifecycle"]] as const),
]);

/** As a one-key permission, `deny: fs:write` would grant `deny:fs:write` and forbid nothing. */
const REFUSAL = /^(?:deny|denied|forbid|forbidden|disallow|disallowed|except|exclude|never|not)$/i;

/** Anything deeper is data of its own, such as a pasted schema. */
const MAX_DEPTH = 8;

export function readIgnoredKeys(data: unknown): IgnoredKey[] {
  const found: IgnoredKey[] = [];
  (function visit(value: unknown, { items = {}, properties }: Schema, path: Path): void {
    if (typeof value !== "object" || path.length > MAX_DEPTH) return;
    if (isList(value)) value.forEach((item, index) => visit(item, items, [...path, index]));
    if (!isMap(value)) return;

    // In a permission with neither `resource` nor `actions`, the keys are resources, and may be any word.
    const isPermission = path.length === 2 && path[0] === "permissions";
    const keysAreResources = isPermission && !("resource" in value || "actions" in value);
    for (const [key, child] of Object.entries(value)) {
      if (isExtension(key)) continue;
      const schema = properties && Object.hasOwn(properties, key) ? properties[key] : undefined;
      if (schema) {
        if (typeof child === "object") visit(child, schema, [...path, key]);
        continue;
      }
      const place = { path: [...path, key], key, value: child };
      const mistake =
        properties && !(isPermission && resourceKeyOf(value)) && mistakeIn(key, path, properties);
      if (mistake) found.push({ ...place, ...mistake });
      else if (keysAreResources ? REFUSAL.test(key) : looksLikeControl(key, child, path)) found.push(place);
      else if (!keysAreResources) visit(child, {}, place.path);
    }
  })(data, ALL_KEYS, []);
  return found;
}

function mistakeIn(key: string, parent: Path, known: object): Pick<IgnoredKey, "meant" | "home"> | undefined {
  const home = homeOf(key, parent);
  if (home) return { home };
  const meant = nearMiss(key, Object.keys(known));
  return meant ? { meant } : undefined;
}

/** Where a key of the format belongs, if that is not where it stands. */
function homeOf(key: string, parent: Path): Path | undefined {
  if (parent.length === 0) return PARENTS.get(key);
  // An entry may well describe its own risk or permissions; it cannot carry its own approvals.
  return (parent.length === 1 ? TOP_LEVEL_KEYS : APPROVAL_KEYS).includes(key) ? [] : undefined;
}

function nearMiss(key: string, known: readonly string[]): string | undefined {
  if (ORDINARY_WORDS.has(key.toLowerCase())) return undefined;
  const abbreviated = /^(max|min)$/i.test(key) && known.find((name) => name === `${key.toLowerCase()}imum`);
  if (abbreviated) return abbreviated;
  const allowed = (name: string) => (Math.min(key.length, name.length) < 8 ? 1 : 2);
  const near = known.filter((name) => typos(key, name) <= allowed(name));
  return near.sort((a, b) => typos(key, a) - typos(key, b))[0];
}

/** Whether a key is one of the format's own, misspelt or in the wrong place. */
export const isMisspelt = ({ meant, home }: IgnoredKey) => meant !== undefined || home !== undefined;

/** The format's own keys that are misspelt or misplaced, in the words of both the linter and the enforcer. */
export function misspeltKeys({ ignoredKeys }: Pick<Contract, "ignoredKeys">) {
  return ignoredKeys.filter(isMisspelt).map(({ path, key, meant = "", home }) => {
    const parent = dotted(path.slice(0, -1));
    if (home) {
      const place = parent ? `under ${parent}` : "at the top level";
      return {
        path,
        message: `${quote(key)} is not read ${place}, so it does not apply`,
        help: home.length > 0 ? `move it under ${dotted(home)}` : "move it to the top level",
      };
    }
    const loss = !parent && meant.endsWith("s") ? `the ${meant.replace("_", " ")} under it do` : "it does";
    const message = `${quote(key)} is not a ${parent ? `key of ${parent}` : "contract key"}, so ${loss} not apply`;
    return { path, meant, message, help: didYouMean(meant) };
  });
}
