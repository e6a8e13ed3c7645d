import { type Framework, has, isNamed, option } from "../framework.js";

export const copilotkit: Framework = {
  id: "copilotkit",
  packages: /^@copilotkit\//,
  words: /useCopilotAction|useHumanInTheLoop/,
  options: { harmless: "render render_and_wait render_and_wait_for_response follow_up" },

  // useFrontendTool({ name: "wipe", handler })
  // useCopilotAction({ name: "wipe", renderAndWaitForResponse })
  tool(call) {
    if (!isNamed(call, "useCopilotAction", "useFrontendTool", "useHumanInTheLoop", "defineTool"))
      return undefined;
    const flag =
      ["renderAndWaitForResponse", "renderAndWait"].find((key) => has(call, key)) ??
      (call.name === "useHumanInTheLoop" && call.name);
    // With neither, it only shows the call of a tool that is defined elsewhere.
    if (!flag && !has(call, "handler", "execute")) return undefined;
    return { name: option(call, "name"), approval: flag ? { flag } : undefined };
  },
};
