import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished } from "vitest";
import { project } from "./project.js";

/** For `skipIf`. With ACLINT_REQUIRE_REDIS=1 nothing is skipped, so a missing program fails the tests. */
export const NO_REDIS =
  process.env.ACLINT_REQUIRE_REDIS !== "1" && spawnSync("redis-server", ["--version"]).status !== 0;

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/**
 * A real server on loopback, killed when the test ends. It saves nothing unless `settings` say so.
 * `kill` is kill -9; `start` brings it back on the same port and folder; `freeze` leaves it connected but silent.
 */
export async function startRedis(settings = []) {
  const [folder, port] = [project(), await freePort()];
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--dir", folder, "--save", "", ...settings];
  let server;
  const start = () =>
    new Promise((resolve, reject) => {
      let log = "";
      server = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
      server.on("error", reject).on("exit", () => reject(new Error(`redis-server stopped:\n${log}`)));
      server.stdout.on("data", (text) => /ready to accept connections/i.test((log += text)) && resolve());
    });
  const kill = async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
  };
  onTestFinished(kill);
  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    start,
    kill,
    freeze: () => server.kill("SIGSTOP"),
    thaw: () => server.kill("SIGCONT"),
  };
}
