// An MCP server whose tools are behind a contract. client.js starts it.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { ContractEnforcer } from "aclint/runtime";
import { z } from "zod";

const enforcer = await ContractEnforcer.load(new URL("contract.yaml", import.meta.url), {
  approvers: { release_manager: process.env.RELEASE_MANAGER_KEY },
});

const reply = (text) => ({ content: [{ type: "text", text }] });

serveStdio(() => {
  const server = new McpServer({ name: "release-tools", version: "1.0.0" });
  const addTool = (name, action, type, run) =>
    server.registerTool(
      name,
      { inputSchema: z.object({ service: z.string() }) },
      enforcer.gate(action, type, run),
    );

  addTool("status", "cluster:read", "permission", ({ service }) => reply(`${service} is healthy`));
  addTool("deploy", "cluster:deploy", "side_effect", ({ service }) => reply(`deployed ${service}`));
  // The contract does not declare this one.
  addTool("destroy", "cluster:destroy", "side_effect", ({ service }) => reply(`destroyed ${service}`));

  // Safe to offer to a model: it can carry an approval, but cannot sign one.
  server.registerTool(
    "submit_approval",
    { inputSchema: z.object({ envelope: z.string() }) },
    async ({ envelope }) => {
      await enforcer.acceptSigned(envelope);
      return reply("accepted");
    },
  );
  return server;
});
