// Calls server.js over stdio. Run: node examples/mcp/client.js
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createIdentity, signEnvelope } from "aclint/beacon";
import { ContractEnforcer } from "aclint/runtime";
import { fileURLToPath } from "node:url";

// In real use this key stays on a person's machine, where `aclint approve` does the signing below.
const releaseManager = createIdentity();

const client = new Client({ name: "example", version: "1.0.0" });
await client.connect(
  new StdioClientTransport({
    command: process.execPath,
    args: [fileURLToPath(new URL("server.js", import.meta.url))],
    env: { RELEASE_MANAGER_KEY: releaseManager.publicKey },
  }),
);

async function call(name, args) {
  const { content, isError } = await client.callTool({ name, arguments: args });
  console.log(`${name}: ${isError ? "error: " : ""}${content[0].text}`);
}

const args = { service: "web" };
await call("status", args);
await call("destroy", args);
await call("deploy", args);

const { hash } = await ContractEnforcer.load(new URL("contract.yaml", import.meta.url));
const approval = signEnvelope(
  { kind: "approval", contract_hash: hash, action: "cluster:deploy", args },
  releaseManager,
);
await call("submit_approval", { envelope: JSON.stringify(approval) });
await call("deploy", args);
await client.close();
