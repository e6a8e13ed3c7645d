import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { parseYaml } from "../../../base/source/yaml.js";
import { quote } from "../../../base/text/escape.js";
import { count } from "../../../base/text/phrases.js";
import { starter } from "../../../contract/starter.js";
import { replaceFile } from "../../../repository/files.js";
import { draft } from "../../../agents/draft.js";
import { toToolList } from "../../../agents/listing.js";
import { defineCommand, type ExitStatus } from "../command.js";
import { asSources, findIn } from "../contract-sources.js";
import { updateContract } from "../contract-update.js";
import { say } from "../output.js";

export default defineCommand({
  usage: "init [options] [FILE]",
  operands: [0, 1],
  flags: {
    from: { value: "PATH", repeats: true, help: "Draft it from the tools there; may be repeated" },
    name: { value: "NAME", help: "The agent's name (default: my-agent, or with --from its folder's)" },
    domain: { value: "DOMAIN", help: "The field that it works in" },
    "spec-version": { choices: ["1.2", "1.1", "1"], help: "The version of the contract format" },
    force: { help: "Replace the file if it exists" },
    update: { help: "Add the tools that an existing contract lacks, and change nothing else" },
  },
  async run(
    { from, name, domain, "spec-version": version, force, update },
    [file = "contract.yaml"],
  ): Promise<ExitStatus> {
    if (update) {
      if (force || name !== undefined || domain !== undefined)
        throw new Error("--update only adds tools, so it takes no --force, --name or --domain");
      await updateContract(file, from);
      return 0;
    }
    if (name?.trim() === "") throw new Error("--name may not be empty");
    if (!force && existsSync(file))
      throw new Error(`${quote(file)} exists; --update adds new tools to it, and --force replaces it`);
    if (from.length === 0) {
      await write(file, starter(version, name ?? "my-agent", domain));
      say(`wrote ${file}; edit it, then check it with aclint`);
      return 0;
    }
    if (version === "1")
      throw new Error("--from drafts version 1.1 or 1.2, as version 1 cannot be provisional");
    const folder = dirname(resolve(file));
    const sources = asSources(from, folder);
    const { inventory, finder } = await findIn(sources, folder);
    const { tools, open } = toToolList(inventory, finder, folder);
    if (tools.length + open.length === 0)
      throw new Error("found no tools there; without --from, aclint init writes a contract to fill in");
    await write(
      file,
      draft(inventory.tools, open, {
        name: name ?? (basename(folder) || "my-agent"),
        domain,
        version,
        sources,
      }),
    );
    const bound = count(new Set(tools.map((tool) => tool.name)).size, "tool");
    const found = open.length > 0 ? `${bound} and ${count(open.length, "open place")}` : bound;
    say(`wrote ${file} with ${found}; review it, delete its provisional line, then check it with aclint`);
    return 0;
  },
});

function write(file: string, yaml: string): Promise<void> {
  const asJson = () => `${JSON.stringify(parseYaml(yaml).documents[0]?.value, null, 2)}\n`;
  return replaceFile(file, file, /\.json$/i.test(file) ? asJson() : yaml);
}
