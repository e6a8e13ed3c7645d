import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { ROOT } from "../support/project.js";

const PRELUDE = `
  import { z } from "zod";
  import type { ContractEnforcer } from "./src/enforce/index.js";
  declare const enforcer: ContractEnforcer;
  type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;`;

const aiSdk = (name) => `
  import { generateText, type ToolSet, tool } from "${name}";
  import { guardTools } from "./src/hosts/adapters/ai-sdk.js";
  const bare = { refund: tool({ inputSchema: z.object({ amount: z.number() }), execute: ({ amount }) => ({ left: amount }) }) };
  const tools = guardTools(enforcer, bare, { user: "ann" });
  const same: Same<typeof tools, typeof bare> = true;
  const { staticToolResults } = await generateText({ model: "m", prompt: "", tools: guardTools(enforcer, bare) });
  const left: number = staticToolResults[0].output.left;
  // @ts-expect-error: the output keeps its type
  const wrong: string = staticToolResults[0].output.left;
  const set: ToolSet = guardTools(enforcer, {} as ToolSet);`;

const OPENAI_AGENTS = `
  import { Agent, getAllMcpTools, tool } from "@openai/agents";
  import { guardTools } from "./src/hosts/adapters/openai-agents.js";
  interface Session { userId: string }
  const refund = tool({ name: "refund", description: "", parameters: z.object({ amount: z.number() }), execute: ({ amount }) => amount });
  const lookUp = tool({ name: "lookUp", description: "", parameters: z.object({ id: z.string() }), execute: ({ id }) => id });
  const [guarded] = guardTools(enforcer, [refund]);
  const same: Same<typeof guarded, typeof refund> = true;
  new Agent({ name: "a", tools: guardTools(enforcer, [refund, lookUp, ...(await getAllMcpTools([]))]) });
  new Agent<Session>({ name: "a", tools: guardTools(enforcer, [refund, lookUp], { user: (session: Session) => session.userId }) });
  // @ts-expect-error: a user is a string
  guardTools(enforcer, [refund], { user: 7 });`;

test("guardTools keeps the tools' types, in each SDK", () => {
  const files = new Map(
    [aiSdk("ai"), aiSdk("ai7"), OPENAI_AGENTS].map((code, index) => [
      join(ROOT, `usage-${index}.mts`),
      PRELUDE + code,
    ]),
  );
  const options = { strict: true, module: ts.ModuleKind.NodeNext, types: [], skipLibCheck: true };
  const host = { ...ts.createCompilerHost(options) };
  const { getSourceFile } = host;
  host.getSourceFile = (file, version) =>
    files.has(file) ? ts.createSourceFile(file, files.get(file), version) : getSourceFile(file, version);
  const program = ts.createProgram([...files.keys()], options, host);
  const diagnostics = [...files.keys()].flatMap((file) =>
    program.getSemanticDiagnostics(program.getSourceFile(file)),
  );
  expect(ts.formatDiagnostics(diagnostics, host)).toBe("");
});
