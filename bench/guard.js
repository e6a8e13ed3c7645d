// The guard against bare Ed25519 verification of the same envelopes, with 50,000 live nonces in the store.
// Run `npm run build` first. Each round measures both sides in turn, so a busy machine slows them alike.
import { spawn } from "node:child_process";
import { createPublicKey, verify } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import {
  canonicalJson,
  createGuard,
  createIdentity,
  createMemoryStore,
  openLmdbStore,
  signEnvelope,
} from "../lib/beacon/index.js";
import { CLI, judged, median, scratchFolder, table } from "./measure.js";

const LIVE_NONCES = 50_000;
const MAX_NONCES = 2 * LIVE_NONCES;
const [WARM_UP_ROUNDS, ROUNDS, ROUND_SIZE] = [3, 15, 1000];
const CONNECTIONS = 64;

const senders = Array.from({ length: 20 }, (_, index) => {
  const identity = createIdentity(Buffer.alloc(32, index));
  return { identity, key: createPublicKey(identity.privateKey) };
});

function message(index) {
  const { identity, key } = senders[index % senders.length];
  const { sig, ...fields } = signEnvelope(
    { kind: "task", text: `Triage ticket ${index}, please.` },
    identity,
  );
  const [bytes, signature] = [Buffer.from(canonicalJson(fields)), Buffer.from(sig, "hex")];
  return { body: JSON.stringify({ ...fields, sig }), bytes, signature, key };
}

/** Through a guard, so that the store holds just what real traffic would have left in it. */
async function fill(store, lists) {
  const guard = createGuard({ store, maxNonces: MAX_NONCES });
  const replies = await Promise.all(lists.map(guard.receive));
  if (replies.some(({ accepted }) => accepted.length !== 100)) throw new Error("the store did not fill");
  return guard;
}

async function perSecond(work, messages) {
  const start = performance.now();
  await work(messages);
  return (messages.length / (performance.now() - start)) * 1000;
}

function verifyBare(messages) {
  for (const { bytes, key, signature } of messages) {
    if (!verify(null, bytes, key, signature)) throw new Error("a signature did not verify");
  }
}

async function compare(name, target, work) {
  const rounds = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    const messages = Array.from({ length: ROUND_SIZE }, (_, index) => message(index));
    const [bare, ours] = [await perSecond(verifyBare, messages), await perSecond(work, messages)];
    if (round >= WARM_UP_ROUNDS) rounds.push({ bare, ours, ratio: ours / bare });
  }
  const medianOf = (field) => median(rounds.map((round) => round[field]));
  const rates = ["ours", "bare"].map((field) => Math.round(medianOf(field)).toLocaleString("en"));
  const ratio = medianOf("ratio");
  return [name, ...rates, judged(ratio.toFixed(2), ratio >= target), target];
}

/** Raw sockets, because Node's HTTP client would take as much of the machine as the server does. */
async function postAll(sockets, messages) {
  const waiting = messages.values();
  const postFrom = async (socket) => {
    for (const { body } of waiting) {
      socket.write(
        `POST /beacon/inbox HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
      );
      let answer = "";
      while (!answer.endsWith("}")) answer += await once(socket, "data");
      if (!answer.includes('"reason":"ok"')) throw new Error(`the server refused an envelope:\n${answer}`);
    }
  };
  await Promise.all(sockets.map(postFrom));
}

async function compareServer(folder) {
  const flags = ["--port", "0", "--state", folder, "--max-nonces", String(MAX_NONCES)];
  const server = spawn(process.execPath, [CLI, "webhook", "serve", ...flags], {
    env: { ACLINT_HOME: folder },
  });
  const ended = once(server, "close");
  try {
    server.stdout.resume();
    const [greeting] = await once(createInterface(server.stderr), "line");
    const port = /listening on .*:(\d+)/.exec(greeting)?.[1];
    if (!port) throw new Error(greeting);
    const sockets = Array.from({ length: CONNECTIONS }, () => connect(port, "127.0.0.1").setEncoding("utf8"));
    const name = `\`webhook serve\` on LMDB, ${CONNECTIONS} connections`;
    const row = await compare(name, 0.3, (messages) => postAll(sockets, messages));
    for (const socket of sockets) socket.destroy();
    return row;
  } finally {
    server.kill();
    await ended;
  }
}

const lists = Array.from({ length: LIVE_NONCES / 100 }, () => {
  return `[${Array.from({ length: 100 }, (_, index) => message(index).body)}]`;
});

const guard = await fill(createMemoryStore(), lists);
const inMemory = await compare("In memory", 0.7, async (messages) => {
  for (const { body } of messages) {
    if ((await guard.receive(body)).status !== 200) throw new Error("the guard refused an envelope");
  }
});

const folder = scratchFolder();
const store = await openLmdbStore(folder);
await fill(store, lists);
await store.close();

table(
  `The guard, with ${LIVE_NONCES.toLocaleString("en")} live nonces:`,
  ["Guard", "Envelopes/s", "Bare `verify`/s", "Median ratio", "Target"],
  [inMemory, await compareServer(folder)],
);
