import { createSocket } from "node:dgram";
import { once } from "node:events";
import { isIPv6 } from "node:net";
import { Outage } from "../base/options/handlers.js";
import { reasonOf } from "../base/text/phrases.js";
import { Backlog } from "./backlog.js";
import { frameEnvelope } from "./frames.js";
import { deliver, type Inbox } from "./inbox.js";
import { reporter } from "./on-error.js";
import { type RetryOptions, withRetries } from "./retry.js";

export interface UdpOptions extends Inbox {
  /** 38400 by default. 0 takes any free port. */
  readonly port?: number;
  /** 127.0.0.1 by default. */
  readonly host?: string;
}

export interface UdpListener {
  readonly port: number;
  /** Stops listening, and waits for the datagrams that are being handled. */
  close(): Promise<void>;
}

export const UDP_PORT = 38400;
export const LOOPBACK = "127.0.0.1";
const MAX_DATAGRAM_BYTES = 65_507;
/** UDP cannot slow its sender down, so beyond this many unfinished datagrams the rest are dropped. */
const MAX_UNFINISHED_DATAGRAMS = 1024;

const socketFor = (host: string) => createSocket(isIPv6(host) ? "udp6" : "udp4");

/**
 * Receives datagrams, and passes the envelopes that the guard accepts to `onEnvelope`.
 *
 * @example
 * const listener = await listenUdp({ guard: createGuard(), onEnvelope: console.log });
 *
 * @throws Error if the address cannot be bound.
 */
export async function listenUdp(options: UdpOptions): Promise<UdpListener> {
  const { guard, port = UDP_PORT, host = LOOPBACK } = options;
  const onError = reporter(options.onError);
  const unfinished = new Set<Promise<unknown>>();
  const backlog = new Backlog();
  const overload = new Outage(onError);
  const drop = () => overload.begin(new Error("datagrams are arriving too fast, and some are being dropped"));
  const socket = socketFor(host).on("message", (datagram) => {
    if (unfinished.size === 0) overload.end();
    if (unfinished.size >= MAX_UNFINISHED_DATAGRAMS) {
      drop();
      return;
    }
    const work = backlog
      .handle(datagram, async (text) => deliver(await guard.receiveText(text), options))
      .then((delivered) => delivered ?? drop())
      .catch(onError)
      .finally(() => unfinished.delete(work));
    unfinished.add(work);
  });
  try {
    await once(socket.bind(port, host), "listening");
  } catch (error) {
    socket.close();
    throw error;
  }
  socket.on("error", onError);
  return {
    port: socket.address().port,
    async close() {
      await once(socket.close(), "close");
      await Promise.all(unfinished);
    },
  };
}

/**
 * Sends one envelope. UDP has no reply, so success means only that the datagram left.
 *
 * @example
 * await sendUdp("127.0.0.1", 38400, signEnvelope({ kind: "hello" }, identity));
 *
 * @throws RangeError if the envelope does not fit in a datagram.
 * @throws Error if no attempt could send it.
 */
export async function sendUdp(host: string, port: number, envelope: object, options: RetryOptions = {}) {
  const frame = frameEnvelope(envelope);
  if (frame.length > MAX_DATAGRAM_BYTES) {
    throw new RangeError(
      `the envelope takes ${frame.length} bytes, and a datagram holds ${MAX_DATAGRAM_BYTES}`,
    );
  }
  const socket = socketFor(host);
  const attempt = () =>
    new Promise<void>((resolve, reject) => {
      socket.once("error", reject).send(frame, port, host, (error) => (error ? reject(error) : resolve()));
    });
  try {
    await withRetries(attempt, options);
  } catch (cause) {
    throw new Error(`cannot send to ${host} port ${port}: ${reasonOf(cause)}`, { cause });
  } finally {
    socket.close();
  }
}
