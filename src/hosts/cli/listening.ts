// What `webhook serve` and `udp listen` share: the guard, its store, the output, and stopping well.
import { createGuard, type Guard } from "../../beacon/guard.js";
import type { Inbox } from "../../beacon/inbox.js";
import type { Reply } from "../../beacon/reply.js";
import { LOOPBACK } from "../../beacon/udp.js";
import { quote } from "../../base/text/escape.js";
import { reasonOf } from "../../base/text/phrases.js";
import { type ExitStatus, type FlagValues, wholeNumber } from "./command.js";
import { jsonLine } from "./json-line.js";
import { boundedLog, lineWriter } from "./listener-output.js";
import { openState } from "./state.js";

export const listeningFlags = (port: number) =>
  ({
    port: { value: "N", help: `The port; 0 takes a free one (default: ${port})` },
    host: { value: "HOST", help: `The address to listen on (default: ${LOOPBACK})` },
    state: { value: "DIR", help: "Keep nonces in this LMDB folder (default: state in ACLINT_HOME)" },
    redis: { value: "URL", help: "Keep nonces in Redis, to share them between machines" },
    trust: { value: "FILE", help: "Accept only the keys that this file allows" },
    "require-signature": { help: "Refuse unsigned envelopes" },
    "max-nonces": { value: "N", help: "The most live nonces (default: 50000)" },
    "max-nonces-per-key": { value: "N", help: "The most live nonces for any one sender" },
  }) as const;

const LOG_FLUSH_MS = 2000;

type Flags = FlagValues<ReturnType<typeof listeningFlags>>;

interface Transport {
  readonly defaultPort: number;
  /** The URL of a listener at this host and port. */
  url(authority: string): string;
  listen(inbox: Inbox, host: string, port: number): Promise<{ port: number; close(): Promise<void> }>;
}

/** Listens until SIGTERM or SIGINT, and then finishes the messages that it has begun. */
export async function listenUntilStopped(flags: Flags, transport: Transport): Promise<ExitStatus> {
  for (const [name, value] of Object.entries(flags)) {
    // From an unset shell variable, an empty --host would mean every address.
    if (value === "") throw new Error(`--${name} must not be empty`);
  }
  const { host = LOOPBACK } = flags;
  const port = flags.port ? wholeNumber("--port", flags.port, 0, 65_535) : transport.defaultPort;
  const [maxNonces, maxNoncesPerKey] = (["max-nonces", "max-nonces-per-key"] as const).map((name) =>
    flags[name] ? wholeNumber(`--${name}`, flags[name], 1) : undefined,
  );
  const urlAt = (port: number) => transport.url(`${host.includes(":") ? `[${host}]` : host}:${port}`);
  const log = boundedLog();
  const onError = (error: unknown) => log(reasonOf(error));

  const store = await openState(flags);
  try {
    const policy = {
      ...(flags.trust && { trust: flags.trust }),
      requireSignature: flags["require-signature"],
    };
    const guard = loggingRefusals(
      createGuard({ store, maxNonces, maxNoncesPerKey, onError, ...policy }),
      log,
    );
    const output = lineWriter();
    const inbox: Inbox = { guard, onEnvelope: (envelope) => output.write(jsonLine(envelope)), onError };
    const listener = await transport.listen(inbox, host, port).catch((cause: unknown) => {
      const inUse = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
      throw new Error(`cannot listen on ${urlAt(port)}: ${inUse ? "the port is in use" : reasonOf(cause)}`, {
        cause,
      });
    });
    const stopped = whenToStop(output.failed);
    log(`listening on ${urlAt(listener.port)}`);
    const status = await stopped;
    await listener.close();
    return status;
  } finally {
    await store.close();
    // Log lines that nobody reads would keep the process alive.
    setTimeout(() => process.stdout.writableLength === 0 && process.exit(), LOG_FLUSH_MS).unref();
  }
}

/** A listener whose output has gone would spend nonces on envelopes that nobody receives. */
function whenToStop(outputFailed: Promise<void>): Promise<ExitStatus> {
  return new Promise((resolve) => {
    process.once("SIGTERM", () => resolve(0)).once("SIGINT", () => resolve(0));
    void outputFailed.then(() => resolve(2));
  });
}

function loggingRefusals(guard: Guard, log: (message: string) => void): Guard {
  function logRefusals(reply: Reply) {
    const { results, error = "" } = reply.body;
    if (results.length === 0) log(`refused a message: ${error.toLowerCase()}`);
    for (const { accepted, reason, kind, nonce } of results) {
      if (!accepted) log(`refused ${reason}: kind ${quote(kind)}, nonce ${quote(nonce)}`);
    }
    return reply;
  }
  return {
    receive: (body) => guard.receive(body).then(logRefusals),
    receiveText: (text) => guard.receiveText(text).then(logRefusals),
  };
}
