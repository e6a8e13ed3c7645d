import { type Listing, listPaths } from "../../agents/listing.js";
import { contractSearchOf } from "../../check/workspace/discover.js";
import { openWorkspace } from "../../check/workspace/workspace.js";

import { catalogueFor } from "./catalogue.js";
import { defineCommand, type ExitStatus } from "./command.js";
import { print, wantsColour } from "./output.js";

/** By the name of each format. The first is the default. */
type Forms = Readonly<Record<string, (listing: Listing, colour: boolean) => string>>;

/** `agents list` and `tools list` differ only in what they print. */
export const listCommand = (name: string, forms: Forms) =>
  defineCommand({
    usage: `${name} [options] [files, folders or globs...]`,
    operands: [0, Infinity],
    flags: {
      format: { choices: Object.keys(forms), help: "How to report" },
      config: {
        value: "FILE",
        help: "The configuration that says where contracts are, if it is not the nearest",
      },
    },
    async run({ format, config }, paths): Promise<ExitStatus> {
      const workspace = await openWorkspace(process.cwd(), catalogueFor(), config);
      const listing = await listPaths(paths, workspace.cwd, contractSearchOf(workspace));
      print(forms[format]?.(listing, wantsColour()) ?? "");
      return 0;
    },
  });
