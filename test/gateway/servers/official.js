// A server written with the official package, which speaks both eras. It notes each run of a tool in a file.
import { acceptedContent, inputRequired, McpServer } from "@modelcontextprotocol/server";
import {
  declaresTasksExtension,
  InMemoryTaskStore,
  TasksExtension,
} from "@modelcontextprotocol/server/ext/tasks";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { appendFileSync } from "node:fs";
import { z } from "zod";

const [runsFile, ...flags] = process.argv.slice(2);
const text = (text) => ({ content: [{ type: "text", text }] });

function createServer({ era }) {
  const tasks = new TasksExtension(new InMemoryTaskStore(), { defaultPollIntervalMs: 10 });
  const server = new McpServer(
    { name: "shop", version: "1.0.0" },
    { extensions: era === "modern" ? [tasks] : [] },
  );
  const done = (line) => {
    appendFileSync(runsFile, `${line}\n`);
    return text(line);
  };
  const tool = (name, shape, run) =>
    server.registerTool(name, { description: `The tool ${name}`, inputSchema: z.object(shape) }, run);

  tool("look", { item: z.string() }, async ({ item }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken !== undefined) {
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 1 } });
    }
    return done(`looked at ${item}`);
  });
  tool("pay", { amount: z.number() }, ({ amount }) => done(`paid ${amount}`));
  tool("wipe", {}, () => done("wiped"));
  tool("stock", {}, async (_, context) => {
    if (!declaresTasksExtension(context)) return done("counted");
    const task = await tasks.create(context);
    await tasks.store.handle(task.taskId).complete(done("counted in a task"));
    return task;
  });
  // Asks two questions, one after the other, and carries the first answer in its own state.
  tool("order", { item: z.string() }, ({ item }, { mcpReq }) => {
    const requestedSchema = z.object({ answer: z.string() });
    const answerTo = (key) => acceptedContent(mcpReq.inputResponses, key, requestedSchema)?.answer;
    const ask = (key, requestState) =>
      inputRequired({
        inputRequests: { [key]: inputRequired.elicit({ message: `Which ${key}?`, requestedSchema }) },
        requestState,
      });
    const size = mcpReq.requestState() ?? answerTo("size");
    if (!size) return ask("size");
    return answerTo("colour") ? done(`ordered a ${size} ${answerTo("colour")} ${item}`) : ask("colour", size);
  });

  server.registerResource("prices", "shop://prices", {}, ({ href }) => ({
    contents: [{ uri: href, text: "tea: 3" }],
  }));
  server.registerPrompt("greet", {}, () => ({
    messages: [{ role: "user", content: { type: "text", text: "Hello" } }],
  }));
  if (flags.includes("--pages")) {
    const names = ["look", "wipe", "pay"];
    server.server.setRequestHandler("tools/list", ({ params }) => {
      const page = Number(params?.cursor ?? 0);
      const tools = [{ name: names[page], inputSchema: { type: "object" } }];
      return { tools, nextCursor: page + 1 < names.length ? String(page + 1) : undefined };
    });
  }
  return server;
}

serveStdio(createServer, { legacy: flags.includes("--modern-only") ? "reject" : "serve" });
