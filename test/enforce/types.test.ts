import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { project, ROOT } from "../support/project.js";

const USAGE = `
  import { ContractEnforcer } from ${JSON.stringify(join(ROOT, "src/enforce/index.js"))};
  const enforcer = await ContractEnforcer.load("contract.yaml");
  const pay = enforcer.gate("pay", "side_effect", async (args: { amount: number }, note?: string) => note ?? args.amount, {
    measures: ({ amount }) => ({ spend: amount.valueOf() }),
  });
  const paid: string | number = await pay({ amount: 1 }, "rent");
  // @ts-expect-error: the argument keeps its type
  await pay({ amount: "1" });
  // @ts-expect-error: and so does the result
  const wrong: boolean = await pay({ amount: 1 });
  const answer = await enforcer.decide("pay", "side_effect");
  if (answer.decision === "PENDING") await enforcer.approve(answer.error.action, { args: answer.error.args });`;

test("gate keeps its function's types, and a decision narrows its error", () => {
  const file = join(project({ "usage.mts": USAGE }), "usage.mts");
  const program = ts.createProgram([file], { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
  const diagnostics = program.getSemanticDiagnostics(program.getSourceFile(file));
  expect(diagnostics.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))).toEqual(
    [],
  );
});
