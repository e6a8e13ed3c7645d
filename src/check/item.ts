import { isList, isMap, type Path, valueAt } from "../base/data.js";

const NAMING_KEYS = ["name", "resource", "type", "action", "before"];
const labels = new WeakMap<object, string>();

/** A path that survives reordering: `approvals[merge].approver` in place of `approvals[2].approver`. */
export function itemAt(data: unknown, path: Path): string {
  let value = data;
  return path
    .map((step, index) => {
      value = valueAt(value, [step]);
      return typeof step === "number" ? `[${labelOf(value)}]` : index ? `.${step}` : step;
    })
    .join("");
}

function labelOf(entry: unknown): string {
  if (isList(entry)) return "";
  if (!isMap(entry)) return String(entry);
  const names = NAMING_KEYS.map((key) => entry[key]).filter((name) => typeof name === "string");
  // Remembered, because one large map can hold thousands of findings.
  const label = labels.get(entry) ?? (names.length > 0 ? names : Object.keys(entry).sort()).join(":");
  labels.set(entry, label);
  return label;
}
