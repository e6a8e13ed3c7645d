import { isIP } from "node:net";
import { importOptional } from "./optional.js";

export interface RedisConnection {
  evaluate(script: string, keys: string[], argument: string): Promise<unknown>;
  close(): Promise<void>;
}

/** Connects on use, and again after any failure. No command is sent twice, and each has a time-out. */
export async function redisConnection(url: string, timeoutMs: number): Promise<RedisConnection> {
  const { createClient } = await importOptional("@redis/client");
  const connect = () => {
    const socket = { reconnectStrategy: false as const, connectTimeout: timeoutMs, ...serverNameOf(url) };
    // RESP 3 starts with HELLO, which older servers and many proxies lack.
    const client = createClient({ url, socket, RESP: 2 });
    // Commands reject with their own errors. Without a listener, this event would end the process.
    client.on("error", () => undefined);
    // An idle connection should not keep a script alive. A command's timer does, while it waits.
    client.unref();
    return { client, ready: client.connect(), commands: 0 };
  };
  let current: ReturnType<typeof connect> | undefined;
  let closed = false;
  const waiting = new Set<Promise<unknown>>();

  return {
    async evaluate(script, keys, argument) {
      if (closed) throw new Error("the store is closed");
      if (!current?.client.isOpen) current = connect();
      const session = current;
      const { client, ready } = session;
      session.commands++;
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
      } catch (error) {
        // After a failover the socket can stay open to a server that will never take a write again.
        if (current === session) current = undefined;
        throw error;
      } finally {
        clearTimeout(timer);
        waiting.delete(reply);
        // Commands that were already sent still get their answers.
        if (--session.commands === 0 && current !== session && client.isOpen) client.destroy();
      }
    },
    async close() {
      closed = true;
      await Promise.allSettled(waiting);
      if (current?.client.isOpen) current.client.destroy();
    },
  };
}

/** Node sends no server name (SNI) unless it is given one, and hosted servers route by it. An address is not a name. */
function serverNameOf(url: string): { servername?: string } {
  const { protocol, hostname } = new URL(url);
  const isAddress = hostname.startsWith("[") || isIP(hostname) !== 0;
  return protocol === "rediss:" && !isAddress ? { servername: hostname } : {};
}
