import { optionalPackage } from "./optional.js";

export interface Connection {
  evaluate(script: string, keys: string[], argument: string): Promise<unknown>;
  close(): Promise<void>;
}

/** Connects on use, and again after any failure. Nothing is queued or sent twice, and nothing waits for ever. */
export async function redisConnection(url: string, timeoutMs: number): Promise<Connection> {
  const { createClient } = await optionalPackage("@redis/client", import("@redis/client"));
  const dial = () => {
    const client = createClient({ url, socket: { reconnectStrategy: false, connectTimeout: timeoutMs } });
    // The commands that an error concerns reject with it; unheard, the event would end the process.
    client.on("error", () => undefined);
    // An idle connection should not keep a script alive. A command's timer does, while it waits.
    client.unref();
    return { client, ready: client.connect() };
  };
  let line: ReturnType<typeof dial> | undefined;
  let closed = false;
  const waiting = new Set<Promise<unknown>>();

  return {
    async evaluate(script, keys, argument) {
      if (closed) throw new Error("the store is closed");
      if (!line?.client.isOpen) line = dial();
      const { client, ready } = line;
      let timer: NodeJS.Timeout | undefined;
      const reply = new Promise((resolve, reject) => {
        timer = setTimeout(() => {
          reject(new Error(`no answer in ${timeoutMs} ms`));
          if (client.isOpen) client.destroy();
        }, timeoutMs);
        ready.then(() => client.eval(script, { keys, arguments: [argument] })).then(resolve, reject);
      });
      waiting.add(reply);
      try {
        return await reply;
      } finally {
        clearTimeout(timer);
        waiting.delete(reply);
      }
    },
    async close() {
      closed = true;
      await Promise.allSettled(waiting);
      if (line?.client.isOpen) line.client.destroy();
    },
  };
}
