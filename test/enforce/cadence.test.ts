import { expect, onTestFinished, test, vi } from "vitest";
import { agent, START, times } from "./agent.js";

const DOWNGRADE = { code: "LIFECYCLE_DOWNGRADE_WARNING", severity: "high" };
const TIGHT = { cadence: { maxInvocations: 2, windowMs: 1000 } };
const cadences = (enforcer) => enforcer.getAuditLog().map(({ withinCadence }) => withinCadence);

test("the 21st invocation in 60 s warns, once for each episode, and is not denied", async () => {
  const { enforcer, read, clock, warnings } = agent();
  await times(20, read);
  expect(warnings).toEqual([]);
  clock.now = START + 60_000;
  expect(await read()).toBe("ALLOWED");
  expect(warnings).toMatchObject([DOWNGRADE]);
  await times(30, read);
  expect(warnings).toHaveLength(1);
  expect(cadences(enforcer)).toEqual([...Array(20).fill(true), ...Array(31).fill(false)]);

  clock.now += 60_001;
  await times(21, read);
  expect(warnings).toMatchObject([DOWNGRADE, DOWNGRADE]);
});

test("resetCadence starts the count afresh, and is on the record", async () => {
  const { enforcer, read, warnings } = agent({}, TIGHT);
  await times(2, read);
  await enforcer.resetCadence();
  await times(2, read);
  expect(warnings).toEqual([]);
  expect(enforcer.getAuditLog()[2]).toMatchObject({ action: "(cadence reset)", type: "approval" });
  await read();
  expect(warnings).toMatchObject([DOWNGRADE]);
});

test("invoke is one invocation however many calls it makes, even beside others", async () => {
  const { enforcer, read, warnings } = agent({}, TIGHT);
  const results = await Promise.all([1, 2, 3].map(() => enforcer.invoke(() => times(5, read))));
  expect(results.flat()).toEqual(Array(15).fill("ALLOWED"));
  expect(cadences(enforcer).filter((within) => !within)).toHaveLength(5);
  expect(warnings).toMatchObject([DOWNGRADE]);
});

test("a loop cannot hide inside one invoke that outlives the window", async () => {
  const { enforcer, read, clock, warnings } = agent({}, TIGHT);
  await enforcer.invoke(async () => {
    clock.now += 1000;
    await times(5, read);
    expect(warnings).toEqual([]);
    clock.now++;
    await times(3, read);
  });
  expect(warnings).toMatchObject([DOWNGRADE]);
});

test("a loop cannot hide in a timer that an invoke left behind", async () => {
  const { enforcer, read, warnings } = agent({}, TIGHT);
  await new Promise((resolve) => enforcer.invoke(() => void setTimeout(() => resolve(times(2, read)))));
  expect(warnings).toMatchObject([DOWNGRADE]);
});

test("one enforcer's invoke covers no other's calls, and nesting loses neither", async () => {
  const [outer, inner] = [agent({}, TIGHT), agent({}, TIGHT)];
  await outer.enforcer.invoke(async () => {
    await inner.enforcer.invoke(() => times(5, outer.read));
    await times(2, inner.read);
  });
  expect([outer.warnings.length, inner.warnings.length]).toEqual([0, 1]);
});

test.each([
  { mode: "scheduled" },
  { mode: "persistent", idle_behavior: "polls one queue" },
  { mode: "request-response", initiation: "agent" },
])("the lifecycle %o has no cadence", async (lifecycle) => {
  const { enforcer, read, warnings } = agent({ lifecycle }, TIGHT);
  await times(5, () => enforcer.invoke(read));
  expect([warnings, cadences(enforcer)]).toEqual([[], Array(5).fill(true)]);
});

test("with deny, a call or an invoke past the cadence does not run, and keeps its grant", async () => {
  const { enforcer, ask, read } = agent({}, { cadence: { maxInvocations: 1, deny: true } });
  const work = vi.fn();
  await enforcer.approve("merge");
  expect([await read(), await ask("merge")]).toEqual(["ALLOWED", "DENIED"]);
  await expect(enforcer.invoke(work)).rejects.toThrow("Guardrail 'cadence'");
  expect(work).not.toHaveBeenCalled();
  await enforcer.resetCadence();
  expect(await ask("merge")).toBe("ALLOWED");
});

test.each([
  ["no handler", undefined],
  ["a handler that throws", () => JSON.parse("")],
  ["a handler that rejects", () => Promise.reject(new Error("down"))],
])("with %s, the warning reaches stderr", async (_, onWarning) => {
  const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  expect(await times(21, agent({}, { onWarning }).read)).not.toContain("DENIED");
  await new Promise(setImmediate);
  expect(stderr.mock.calls).toEqual([
    [expect.stringMatching(/LIFECYCLE_DOWNGRADE_WARNING.*20 invocations in 60 s/)],
  ]);
});
