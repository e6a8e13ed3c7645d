import { soleKey } from "../../src/contract/declarations.js";
import { APPROVAL_POINT, COMMON, ONLY_1_2, VERSION_1 } from "../../src/contract/schemas.js";
import { list, type Schema } from "../../src/base/schema/vocabulary.js";
import { isExtension, isList, isMap, type Path } from "../../src/base/data.js";

/** Every key that any version has, because the reader takes them all on any version. */
const ALL_KEYS: Schema = {
  properties: {
    ...VERSION_1.properties,
    ...COMMON.properties,
    ...ONLY_1_2.properties,
    approval_points: list("", APPROVAL_POINT),
  },
};

interface UnknownKey {
  /** The map that holds it. */
  readonly path: Path;
  readonly key: string;
  readonly known: readonly string[];
}

export function unknownKeys(data: unknown): UnknownKey[] {
  const found: UnknownKey[] = [];
  (function visit(value: unknown, { items, properties }: Schema, path: Path): void {
    if (items && isList(value)) value.forEach((item, index) => visit(item, items, [...path, index]));
    // The key of a one-key permission is a resource, and may be any word.
    if (!properties || !isMap(value) || (path[0] === "permissions" && soleKey(value))) return;
    for (const key of Object.keys(value)) {
      const schema = Object.hasOwn(properties, key) ? properties[key] : undefined;
      if (schema && typeof value[key] === "object") visit(value[key], schema, [...path, key]);
      else if (!schema && !isExtension(key)) found.push({ path, key, known: Object.keys(properties) });
    }
  })(data, ALL_KEYS, []);
  return found;
}
