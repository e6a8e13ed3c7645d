/** A registry's prefix, or a server that offers npm's packages as modules. */
const REGISTRY =
  /^(?:(?:npm|jsr):\/?|https:\/\/(?:esm\.sh(?:\/v\d+|\/stable)?(?:\/jsr)?|esm\.run|unpkg\.com|cdn\.skypack\.dev|cdn\.jsdelivr\.net\/npm)\/\*?)/;

/** A specifier as Node would have it: `npm:ai@6/test` and `https://esm.sh/ai@6/test?dev` are `ai/test`. */
export function plainName(specifier: string): string {
  if (!REGISTRY.test(specifier)) return specifier.replace(/^node:/, "");
  return specifier
    .replace(REGISTRY, "")
    .replace(/\/\+esm$|\?.*/, "")
    .replace(/(?<=^(?:@[^/]+\/)?[^/@]+)@[^/]*/, "");
}

/** `@depot/kit/parcels` as `@depot/kit` and `/parcels`. */
export function splitSpecifier(specifier: string): { name: string; rest: string } {
  const [, name = "", rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(specifier) ?? [];
  return { name, rest };
}
