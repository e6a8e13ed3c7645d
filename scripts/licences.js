import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licences of the packages that some builds bundled, which must travel with their code. */
export function licencesOf(...results) {
  const inputs = results.flatMap(({ metafile }) =>
    Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs)),
  );
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].map((folder) => {
    const { name, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n") : "";
    return `${name} (${license})\n\n${text.trim()}\n`;
  });
  return notices.sort().join("\n---\n\n");
}
