import { defineRule } from "aclint";

// A library's shell has no code in view, so it is known by its name.
const isShell = ({ name, reaches }) =>
  reaches.some(({ shell }) => shell) || /^(bash|shell)(tool)?$/i.test(name);
const isAnyCommand = ({ action, breadth }) => action === "run" && breadth === "any";

export const noUnheldShell = defineRule({
  id: "ACME002",
  name: "no-unheld-shell",
  severity: "error",
  summary: "No agent may run a shell without an approval.",
  reads: ["agents"],
  *check({ agents }) {
    for (const { name, tools, permissions } of agents) {
      const unheld = tools.filter((tool) => isShell(tool) && (!tool.approval || tool.approvalIsConditional));
      for (const { place } of [...unheld, ...(permissions?.allowed.filter(isAnyCommand) ?? [])])
        yield { place, message: `${name} can run a shell without an approval` };
    }
  },
});
