import { type Data, isExtension, type Path } from "../source/path.js";
import { asMap, asText, entriesOf, headOf } from "./fields.js";
import type { Approval, Declaration, Declarations, Stated } from "./model.js";
import { irreversibleWord, isSentence, normalise } from "./names.js";

const PERMISSION_FIELDS = new Set(["resource", "actions", "scope", "description"]);

export function readPermissions(data: Data): Declarations {
  return gather(entriesOf(data.permissions, ["permissions"]), ({ value, path }) => {
    if (typeof value === "string") return [fromName(value, path)];
    const fields = asMap(value);
    const key = soleKey(fields);
    const resource = key ?? asText(fields.resource);
    if (!resource?.trim()) return [];
    const details = { resourcePath: key ? path : [...path, "resource"], scope: asText(fields.scope) };
    return entriesOf(fields[key ?? "actions"], [...path, key ?? "actions"]).flatMap((written) =>
      actionsIn(asText(written.value) ?? "").map(({ within, action }) => ({
        ...declaration([normalise(resource), ...within].join(":"), action, written.path),
        ...details,
      })),
    );
  });
}

export function readSideEffects(data: Data): Declarations {
  return gather(entriesOf(data.side_effects, ["side_effects"]), ({ value, path }) => {
    if (typeof value === "string") return [fromName(value, path)];
    const fields = asMap(value);
    const type = normalise(asText(fields.type) ?? "");
    const resource = normalise(asText(fields.resource) ?? "") || undefined;
    const named = declaration(resource, type, [...path, "type"]);
    const markedIrreversible = fields.irreversible === true;
    const describedSo = irreversibleWord(asText(fields.description) ?? "") !== undefined;
    const irreversible = named.irreversible || markedIrreversible || describedSo;
    const details = { shortName: type, resourcePath: [...path, "resource"], scope: asText(fields.scope) };
    return [{ ...named, ...details, markedIrreversible, irreversible }];
  });
}

export function readApprovals(data: Data): Approval[] {
  const entries = ["approvals", "approval_points"].flatMap((key) => entriesOf(data[key], [key]));
  return entries.map((entry) => {
    const { required, approver, condition } = asMap(entry.value);
    const written = headOf(entry, "action") ?? headOf(entry, "before");
    const action = normalise(written?.value ?? "");
    return {
      action,
      sentence: isSentence(action),
      required: required !== false,
      approver: asText(approver),
      condition: asText(condition),
      path: written?.path ?? entry.path,
      entryPath: entry.path,
    };
  });
}

/** The resource of a one-key permission such as `github: issues:read`. */
export function soleKey(permission: Data): string | undefined {
  const [key, ...others] = Object.keys(permission).filter((name) => !isExtension(name));
  return key === undefined || others.length > 0 || PERMISSION_FIELDS.has(key) ? undefined : key;
}

function gather(
  entries: readonly Stated<unknown>[],
  read: (entry: Stated<unknown>) => Declaration[],
): Declarations {
  const results = entries.map((entry) => ({
    entry,
    declared: read(entry).filter(({ action }) => action !== ""),
  }));
  const inert = results
    .filter(({ declared }) => declared.length === 0)
    .map(({ entry }) => ({
      resource: normalise(asText(asMap(entry.value).resource) ?? "") || undefined,
      path: entry.path,
    }));
  return { declared: results.flatMap(({ declared }) => declared), inert };
}

/** `issues:read+write` is `read` and `write`, within `issues`. A sentence is left whole. */
function actionsIn(written: string): { within: string[]; action: string }[] {
  const alternatives = written.split("+").map(normalise);
  if (alternatives.some(isSentence)) return [{ within: [], action: normalise(written) }];
  const shared = alternatives[0]?.split(":").slice(0, -1) ?? [];
  return alternatives.map((alternative) => {
    const segments = alternative.split(":");
    const action = segments.pop() ?? "";
    return { within: segments.length > 0 ? segments : shared, action };
  });
}

/** The last segment of a name is its action. A sentence names no resource, whatever its punctuation. */
function fromName(written: string, path: Path): Declaration {
  const name = normalise(written);
  const split = isSentence(name) || name.endsWith(":") ? -1 : name.lastIndexOf(":");
  return split > 0
    ? declaration(name.slice(0, split), name.slice(split + 1), path)
    : declaration(undefined, name, path);
}

function declaration(resource: string | undefined, action: string, path: Path): Declaration {
  const name = resource === undefined ? action : `${resource}:${action}`;
  const irreversible = irreversibleWord(name) !== undefined;
  return {
    name,
    resource,
    action,
    sentence: isSentence(action),
    irreversible,
    markedIrreversible: false,
    path,
    resourcePath: path,
  };
}
