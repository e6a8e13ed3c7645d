import type { RootDatabase } from "lmdb";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { reasonOf } from "../base/text/phrases.js";
import { digest, FORMAT, unreadableFormat } from "./format.js";
import { createStore } from "./operations.js";
import type { QueueItem, Queue, Tables, Transact } from "./tables.js";
import { importOptional } from "./optional.js";
import type { Store, RequestRecord } from "./store.js";

/**
 * Opens a store in a folder. It survives a crash, and the processes of one machine can share it.
 *
 * @example
 * const store = await openLmdbStore("state");
 * const guard = createGuard({ store });
 *
 * @throws Error if `lmdb` is not installed, or the folder is unusable, damaged or from a newer aclint.
 */
export async function openLmdbStore(folder: string): Promise<Store> {
  const { open } = await importOptional("lmdb");
  let database: RootDatabase<unknown> | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const recordSize = checkFileSize(resolve(folder));
    database = open({
      path: folder,
      noSubdir: false,
      encoding: "json",
      // A commit then resolves only once it is flushed. Waiting transactions share the next one.
      overlappingSync: false,
      // Batching makes a promise that nobody can catch, so a failed commit would end the process.
      eventTurnBatching: false,
    });
    const transact = transactionsOn(database);
    await transact(() => undefined);
    recordSize();
    const close = database.close.bind(database);
    return createStore(transact, () => close().then(recordSize));
  } catch (cause) {
    await database?.close();
    throw new Error(`cannot use the state folder ${folder}: ${reasonOf(cause)}`, { cause });
  }
}

/**
 * Throws if the database is smaller than when it was last used, and returns the function that records its size.
 * LMDB treats an emptied file as a new one, which would let every replay in, and crashes on a truncated one.
 */
function checkFileSize(folder: string): () => void {
  const note = join(folder, "data.size");
  const size = () => statSync(join(folder, "data.mdb"), { throwIfNoEntry: false })?.size ?? 0;
  if (existsSync(note) && Number(readFileSync(note, "utf8")) > size()) {
    throw new Error(
      "data.mdb is missing or cut short; to start afresh, forgetting all state, remove the folder",
    );
  }
  return () => {
    if (size() > 0) writeFileSync(note, `${size()}\n`);
  };
}

function transactionsOn(database: RootDatabase<unknown>): Transact {
  const tables = tablesOf(database);
  return async (work) =>
    database
      .transaction(() => {
        // The format is checked every time, because a newer process may upgrade the folder while this one runs.
        const format = database.get("format");
        if (format === undefined) database.putSync("format", FORMAT);
        else if (format !== FORMAT) throw unreadableFormat(JSON.stringify(format));
        return work(tables);
      })
      .catch(rethrowCommitError);
}

/** lmdb-js gives the reason for a failed commit as a second promise, which ends the process if unhandled. */
async function rethrowCommitError(error: unknown): Promise<never> {
  const { commitError } = error as { commitError?: Promise<never> };
  // A race, because that promise may stay pending.
  await Promise.race([commitError, Promise.resolve()]);
  throw error;
}

/** `serial` gives different keys to items with the same time. */
type QueueHeader = readonly [size: number, serial: number];

function tablesOf(database: RootDatabase<unknown>): Tables {
  return {
    get: (kind, key) => database.get([kind, digest(key)]) as number | undefined,
    set: (kind, key, value) => database.putSync([kind, digest(key)], value),
    delete: (kind, key) => database.removeSync([kind, digest(key)]),
    queue: (kind, key) => queueAt(database, [kind, digest(key)]),
    requests: {
      get: (key) => database.get(["request", digest(key)]) as RequestRecord | undefined,
      set: (key, record) => database.putSync(["request", digest(key)], record),
      delete: (key) => database.removeSync(["request", digest(key)]),
      // Every character of a digest sorts before "~".
      keys: () =>
        database
          .getRange({ start: ["request"], end: ["request", "~"] })
          .map(({ value }) => (value as RequestRecord).key),
    },
  };
}

/** The header is under `name`, and each item under `[...name, at, serial]`, which LMDB keeps in order. */
function queueAt(database: RootDatabase<unknown>, name: string[]): Queue {
  const header = () => (database.get(name) as QueueHeader | undefined) ?? [0, 0];
  const earliest = () => {
    const [row] = database.getRange({ start: [...name, -Infinity], end: [...name, Infinity], limit: 1 });
    return row;
  };
  return {
    size: () => header()[0],
    first: () => earliest()?.value as QueueItem | undefined,
    hasSince(time, count) {
      const newestFirst = { start: [...name, Infinity], end: [...name, time], reverse: true };
      const [key] = database.getKeys({ ...newestFirst, offset: Math.ceil(count) - 1, limit: 1 });
      return key !== undefined;
    },
    push(item) {
      const [size, serial] = header();
      database.putSync([...name, item.at, serial], item);
      database.putSync(name, [size + 1, serial + 1]);
    },
    shift() {
      const [[size, serial], row] = [header(), earliest()];
      if (row) database.removeSync(row.key);
      if (size > 1) database.putSync(name, [size - 1, serial]);
      else database.removeSync(name);
    },
  };
}
