import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { CLI, project } from "./project.js";

/** A real HTTP server on a free loopback port, closed when the test ends. Gives its inbox's URL. */
export async function serve(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/beacon/inbox`;
}

/** The URL of a loopback port that was ours a moment ago, and is now closed. */
export async function closedInbox() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `http://127.0.0.1:${port}/beacon/inbox`;
}

export async function postTo(url, body) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(url, { method: "POST", body: text });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

export const reasonsOf = ({ body }) => body.results.map(({ reason }) => reason);

/** Starts the built CLI without blocking, so that it can talk to a server in the test's own process.
 * `shell` is a script that runs it as "$@". */
export function start(args, { cwd = project(), env = {}, cli = CLI, shell } = {}) {
  const command = [process.execPath, cli, ...args];
  const [program, ...rest] = shell ? ["sh", "-c", shell, "sh", ...command] : command;
  const child = spawn(program, rest, {
    cwd,
    env: { PATH: process.env.PATH, ACLINT_HOME: cwd, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([status]) => ({ status, ...output }));
  const until = (name, pattern) =>
    new Promise((resolve, reject) => {
      const look = () => pattern.test(output[name]) && resolve(pattern.exec(output[name]));
      child[name].on("data", look);
      look();
      void ended.then(() => reject(new Error(`it ended without printing ${pattern}:\n${output.stderr}`)));
    });
  const stop = (signal = "SIGTERM") => (child.kill(signal), ended);
  return { child, ended, until, stop };
}

/** `webhook serve` or `udp listen` on a free port, once it is ready. */
export async function startListener(args, options) {
  const listener = start([...args, "--port", "0"], options);
  const [, url] = await listener.until("stderr", /listening on (\S+)\n/);
  return { ...listener, url, port: Number(new URL(url).port) };
}
