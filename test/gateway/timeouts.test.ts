import { expect, onTestFinished, test, vi } from "vitest";
import { PassThrough } from "node:stream";
import { Exchange } from "../../src/gateway/exchange.js";
import { LineWriter } from "../../src/gateway/stdio/line-writer.js";
import { Rounds } from "../../src/gateway/gate/rounds.js";

function fakeClock() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
}

test("a requestState expires after 15 minutes", async () => {
  fakeClock();
  const client = new PassThrough();
  const callWith = (params) => ({
    name: "pay",
    args: {},
    exchange: new Exchange({ id: 1, params }, { client: new LineWriter(client) }, () => undefined),
  });
  const rounds = new Rounds();
  const isResumed = rounds.ask(callWith({}), (token) => token);
  const requestState = String(client.read()).trim();
  vi.advanceTimersByTime(15 * 60_000);
  expect(await isResumed).toBe(false);
  expect(() => rounds.resume(callWith({ requestState }))).toThrow("has expired");
});

test("a writer gives up on a side that takes nothing", async () => {
  fakeClock();
  const writer = new LineWriter(new PassThrough({ highWaterMark: 1 }));
  writer.write("unread");
  const drained = writer.drained(60_000);
  vi.advanceTimersByTime(60_000);
  expect(await drained).toBe(false);
});
