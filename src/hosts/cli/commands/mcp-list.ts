import { listServerTools } from "../../../gateway/list.js";
import { defineCommand } from "../command.js";
import { print, say } from "../output.js";
import { stopSignal } from "../stop-signal.js";

export default defineCommand({
  usage: "mcp list [options] -- COMMAND...",
  operands: [1, Infinity],
  flags: {
    era: { choices: ["auto", "legacy", "modern"], help: "Which era of MCP to speak" },
    capability: {
      value: "NAME",
      repeats: true,
      help: "List as a client that has this capability, such as elicitation; repeatable",
    },
  },
  async run({ era, capability }, command): Promise<0> {
    print(await listServerTools({ command, era, capabilities: capability, log: say, signal: stopSignal() }));
    return 0;
  },
});
