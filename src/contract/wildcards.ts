import type { Declarations, Stated } from "./model.js";

/** Permissions that read as "everything", although they match only themselves. */
export function wildcards({ declared, inert }: Declarations): Stated<string>[] {
  const isWild = (name = "") => name === "all" || name === "any" || name.split(":").includes("*");
  const named = declared.flatMap(({ name, resource, action, path, resourcePath }) => {
    if (isWild(action)) return { value: name, path };
    return isWild(resource) ? { value: name, path: resourcePath } : [];
  });
  const bare = inert.flatMap(({ resource, path }) =>
    resource && isWild(resource) ? { value: resource, path: [...path, "resource"] } : [],
  );
  return [...named, ...bare];
}
