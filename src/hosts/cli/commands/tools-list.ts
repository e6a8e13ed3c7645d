import { listToolsIn } from "../../../check/workspace/tools.js";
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
    const list = await listToolsIn(paths, await openWorkspace(process.cwd(), catalogueFor(), config));
    print(format === "json" ? asJson(list) : toolsAsText(list, wantsColour()));
    return 0;
  },
});
