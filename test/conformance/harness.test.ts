import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { falsify } from "../../src/harness/falsify.js";
import { CONFORMANCE } from "../support/project.js";

const INVALID = /^fixture-(empty|invalid-|malformed|unsupported-|lifecycle-persistent-no-idle)/;

test.skipIf(!CONFORMANCE)(
  "every check holds on the valid real contracts, and no invalid one loads",
  async () => {
    const folder = join(CONFORMANCE, "contracts");
    const names = readdirSync(folder);
    const checks = await falsify({ files: names.map((name) => join(folder, name)) });
    const failures = checks.filter(({ passed }) => !passed).map(({ file, id }) => [basename(file), id]);
    expect(failures).toEqual(
      names.filter((name) => INVALID.test(name)).map((name) => [name, "contract-loads"]),
    );
    expect(new Set(checks.flatMap(({ file }) => file ?? [])).size).toBe(26);
  },
);
