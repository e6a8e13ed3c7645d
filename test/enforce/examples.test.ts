import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT } from "../support/project.js";

function run(script) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [script], {
    cwd: ROOT,
    encoding: "utf8",
    timeout: 100_000,
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout.trimEnd().split("\n");
}

test("tools of the AI SDK are allowed, denied, and held until approved", () => {
  expect(run("examples/ai-sdk/agent.js")).toEqual([
    "lookUp: A17 has shipped",
    `erase: ContractViolationError: "shop:orders:delete" is not declared in the contract's side_effects`,
    'refund: ApprovalPendingError: "shop:refund" requires human approval from "support_lead"',
    "refund: refunded 250 on A17",
  ]);
});

test("an MCP client's calls are allowed, denied, and held until approved, and an approval serves one server", () => {
  const held = expect.stringMatching(/^deploy: The tool did not run: .* approval from "release_manager"/);
  expect(run("examples/mcp/client.js")).toEqual([
    "status: web is healthy",
    expect.stringMatching(/^destroy: The tool did not run: .* is refused by the contract/),
    held,
    'approved deploy with {"service":"web"}',
    "deploy: deployed web",
    held,
  ]);
});
