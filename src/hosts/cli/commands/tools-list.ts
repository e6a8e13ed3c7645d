import { listToolsIn } from "../../../check/workspace/tools.js";
import { asJson } from "../../../report/json.js";
import { toolsAsText } from "../../../report/tools.js";
import { defineCommand, type ExitStatus } from "../command.js";
import { print, wantsColour } from "../output.js";

export default defineCommand({
  usage: "tools list [options] [files, folders or globs...]",
  operands: [0, Infinity],
  flags: { format: { choices: ["text", "json"], help: "How to report" } },
  async run({ format }, paths): Promise<ExitStatus> {
    const list = await listToolsIn(paths, process.cwd());
    print(format === "json" ? asJson(list) : toolsAsText(list, wantsColour()));
    return 0;
  },
});
