import { listToolsIn } from "../../../agents/listing.js";
import { contractSearchOf } from "../../../check/workspace/discover.js";
import { openWorkspace } from "../../../check/workspace/workspace.js";
import { asJson } from "../../../report/json.js";
import { toolsAsText } from "../../../report/tools.js";
import { catalogueFor } from "../catalogue.js";
import { defineCommand, type ExitStatus } from "../command.js";
import { print, wantsColour } from "../output.js";

export default defineCommand({
  usage: "tools list [options] [files, folders or globs...]",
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
    const list = await listToolsIn(paths, workspace.cwd, contractSearchOf(workspace));
    print(format === "json" ? asJson(list) : toolsAsText(list, wantsColour()));
    return 0;
  },
});
