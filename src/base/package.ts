import manifest from "../../package.json" with { type: "json" };

export const VERSION = manifest.version;
export const HOMEPAGE = manifest.repository.url.replace(/^git\+|\.git$/g, "");

/** Where a file of the project can be read on the web. */
export const urlOf = (file: string) => `${HOMEPAGE}/blob/main/${file}`;
