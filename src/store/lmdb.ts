import type { RootDatabase } from "lmdb";
import { mkdirSync } from "node:fs";
import { reasonOf } from "../text/phrases.js";
import { digest, FORMAT, unreadableFormat } from "./format.js";
import { storeOver, type Entry, type Tables, type Transact } from "./operations.js";
import { optionalPackage } from "./optional.js";
import type { Store } from "./store.js";

/** State in a folder, which survives a crash and which the processes of one machine can share. */
export async function openLmdbStore(folder: string): Promise<Store> {
  const { open } = await optionalPackage("lmdb", import("lmdb"));
  let database: RootDatabase<unknown> | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Without overlappingSync a commit resolves only once flushed. Waiting transactions share the next one.
    database = open({ path: folder, noSubdir: false, overlappingSync: false, encoding: "json" });
    const transact = transactionsOn(database);
    await transact(() => undefined);
    return storeOver(transact, database.close.bind(database));
  } catch (cause) {
    await database?.close();
    throw new Error(`cannot use the state folder ${folder}: ${reasonOf(cause)}`, { cause });
  }
}

function transactionsOn(database: RootDatabase<unknown>): Transact {
  const tables = tablesOf(database);
  return async (work) =>
    database.transaction(() => {
      // Every time, because a newer process may upgrade the folder while this one runs.
      const format = database.get("format");
      if (format === undefined) database.putSync("format", FORMAT);
      else if (format !== FORMAT) throw unreadableFormat(JSON.stringify(format));
      return work(tables);
    });
}

/** `serial` keeps apart the entries of one instant. */
type QueueHeader = readonly [size: number, serial: number];

function tablesOf(database: RootDatabase<unknown>): Tables {
  const header = (id: string) => (database.get(["queue", id]) as QueueHeader | undefined) ?? [0, 0];
  const earliest = (id: string) => {
    const [row] = database.getRange({ start: ["entry", id], end: ["entry", id, Infinity], limit: 1 });
    return row;
  };
  return {
    get: (key) => database.get(["number", digest(key)]) as number | undefined,
    set: (key, value) => database.putSync(["number", digest(key)], value),
    delete: (key) => database.removeSync(["number", digest(key)]),
    size: (queue) => header(digest(queue))[0],
    first: (queue) => earliest(digest(queue))?.value as Entry | undefined,
    push(queue, entry) {
      const id = digest(queue);
      const [size, serial] = header(id);
      database.putSync(["entry", id, entry.at, serial], entry);
      database.putSync(["queue", id], [size + 1, serial + 1]);
    },
    shift(queue) {
      const id = digest(queue);
      const [[size, serial], row] = [header(id), earliest(id)];
      if (row) database.removeSync(row.key);
      if (size > 1) database.putSync(["queue", id], [size - 1, serial]);
      else database.removeSync(["queue", id]);
    },
  };
}
