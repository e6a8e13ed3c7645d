import { type Listing, listPaths } from "../../agents/listing.js";
import { contractSearchOf } from "../../check/workspace/discover.js";
import { openWorkspace } from "../../check/workspace/workspace.js";
import { asJson } from "../../report/json.js";
import { catalogueFor } from "./catalogue.js";
import { defineCommand, type ExitStatus } from "./command.js";
import { print, wantsColour } from "./output.js";

interface Forms {
  readonly json: (listing: Listing) => object;
  readonly text: (listing: Listing, colour: boolean) => string;
}

/** `agents list` and `tools list` differ only in what they print. */
export const listCommand = (name: string, { json, text }: Forms) =>
  defineCommand({
    usage: `${name} [options] [files, folders or globs...]`,
    operands: [0, Infinity],
    flags: {
      format: { choices: ["text", "json"], help: "How to report" },
      config: {
        value: "FILE",
        help: "The configuration that says where contracts are, if it is not the nearest",
      },
    },
    async run({ format, config }, paths): Promise<ExitStatus> {
      const workspace = await openWorkspace(process.cwd(), catalogueFor(), config);
      const listing = await listPaths(paths, workspace.cwd, contractSearchOf(workspace));
      print(format === "json" ? asJson(json(listing)) : text(listing, wantsColour()));
      return 0;
    },
  });
