import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ContractEnforcer } from "../../src/enforce/index.js";
import { commit, git, link, repository, write } from "../support/git.js";
import { aclint } from "../support/project.js";

const FOLDERS = ["a", "b", "live"];
const FILES = FOLDERS.flatMap((folder) => [`${folder}/contract.yaml`, `${folder}/agent.js`]);
const ACTIONS = ["db:read", "db:export"];
const QUIET = { onWarning() {} };
const AUTHORITY = { DENIED: 0, PENDING: 1, ALLOWED: 2 };

const contracts = fc
  .record({
    workflow: fc.constantFrom("x", "y", "z"),
    permissions: fc.subarray(ACTIONS),
    approvals: fc.subarray(ACTIONS),
  })
  .map((keys) => ({ version: 1.2, ...keys }));

const isCode = (file) => file.endsWith(".js");
const carried = (file, data) =>
  isCode(file)
    ? `import { defineContract } from "aclint/runtime";\nexport default defineContract(${JSON.stringify(data)});\n`
    : JSON.stringify(data);
const loads = (cwd, file) => existsSync(join(cwd, file)) && statSync(join(cwd, file)).isFile();
const dataAt = (cwd, file) => JSON.parse(/\{".*\}/.exec(readFileSync(join(cwd, file), "utf8"))[0]);
const isFree = (cwd, file) =>
  existsSync(join(cwd, dirname(file))) || !lstatSync(join(cwd, dirname(file)), { throwIfNoEntry: false });
/** Nothing can be written through a link that loops. */
const isWritable = (cwd, file) =>
  isFree(cwd, file) && (loads(cwd, file) || !lstatSync(join(cwd, file), { throwIfNoEntry: false }));

const [files, folders] = [fc.constantFrom(...FILES), fc.constantFrom(...FOLDERS)];

/** Each is what one person might do to a checkout. One that does not apply does nothing. */
const STEPS = {
  edit: [
    fc.tuple(files, contracts),
    (cwd, file, data) => isWritable(cwd, file) && write(cwd, { [file]: carried(file, data) }),
  ],
  // Between the two kinds of name, this moves a contract into code or out of it.
  move: [
    fc.tuple(files, files, fc.option(contracts)),
    (cwd, from, to, edit) => {
      if (!loads(cwd, from) || !isWritable(cwd, to)) return;
      const data = dataAt(cwd, from);
      write(cwd, { [from]: null });
      if (!isWritable(cwd, to)) write(cwd, { [to]: null });
      write(cwd, { [to]: carried(to, edit ? { ...edit, workflow: data.workflow } : data) });
    },
  ],
  swap: [
    fc.tuple(files, files),
    (cwd, one, other) =>
      loads(cwd, one) &&
      loads(cwd, other) &&
      write(cwd, { [one]: carried(one, dataAt(cwd, other)), [other]: carried(other, dataAt(cwd, one)) }),
  ],
  swapFolders: [
    fc.tuple(folders, folders),
    (cwd, one, other) => {
      if (one === other || ![one, other].every((folder) => existsSync(join(cwd, folder)))) return;
      for (const [from, to] of [
        [one, "t"],
        [other, one],
        ["t", other],
      ])
        renameSync(join(cwd, from), join(cwd, to));
    },
  ],
  linkFolder: [
    fc.tuple(folders, folders),
    (cwd, name, target) => name !== target && write(cwd, { [name]: link(target) }),
  ],
  linkFile: [
    fc.tuple(files, files),
    (cwd, name, target) =>
      name !== target &&
      isCode(name) === isCode(target) &&
      isFree(cwd, name) &&
      write(cwd, { [name]: link(relative(dirname(name), target)) }),
  ],
  gitignore: [fc.tuple(fc.oneof(files, folders)), (cwd, path) => write(cwd, { ".gitignore": `${path}\n` })],
  configure: [
    fc.tuple(fc.constantFrom("ignore", "include"), fc.oneof(files, folders)),
    (cwd, key, path) => write(cwd, { "aclint.config.yaml": `${key}: [${path}]\n` }),
  ],
};
const steps = fc.oneof(
  ...Object.entries(STEPS).map(([name, [args]]) => args.map((values) => [name, ...values])),
);
const apply = (cwd, some) => some.forEach(([name, ...values]) => STEPS[name][1](cwd, ...values));

/** What the real enforcer allows: to each path that loads, and at most to each agent's name. */
async function authorityIn(cwd) {
  const authority = new Map();
  for (const file of FILES.filter((one) => loads(cwd, one))) {
    const data = dataAt(cwd, file);
    const enforcer = isCode(file)
      ? ContractEnforcer.from(data, QUIET)
      : await ContractEnforcer.load(join(cwd, file), QUIET);
    for (const action of ACTIONS) {
      const level = AUTHORITY[(await enforcer.decide(action, "permission")).decision];
      authority.set(`${file} ${action}`, level);
      const key = `${data.workflow} ${action}`;
      authority.set(key, Math.max(level, authority.get(key) ?? 0));
    }
  }
  return authority;
}

const allowing = (workflow, ...permissions) => ({ version: 1.2, workflow, permissions, approvals: [] });
/** Chance seldom makes a change in which a linked folder is all that widens. */
const ONLY_A_LINK = [
  [allowing("x"), allowing("y", "db:read"), allowing("x"), allowing("y")],
  [],
  [["linkFolder", "live", "b"]],
  true,
];

test("whenever a path or an agent on both sides would be allowed more, diff --base does not exit 0", async () => {
  const seen = { widened: 0, passed: 0 };
  const start = fc.tuple(contracts, contracts, contracts, contracts);
  const some = (least) => fc.array(steps, { minLength: least, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(
      fc.noBias(start),
      fc.noBias(some(0)),
      fc.noBias(some(1)),
      fc.boolean(),
      async (first, setUp, change, isCommitted) => {
        const initial = ["a/contract.yaml", "b/contract.yaml", "a/agent.js", "b/agent.js"];
        const cwd = repository({});
        for (const folder of ["a", "b"]) mkdirSync(join(cwd, folder));
        write(cwd, {
          ...Object.fromEntries(initial.map((file, index) => [file, carried(file, first[index])])),
          live: link("a"),
        });
        apply(cwd, setUp);
        commit(cwd, {});
        const before = await authorityIn(cwd);
        git(cwd, "switch", "--quiet", "--create", "topic");
        apply(cwd, change);
        if (isCommitted) commit(cwd, {});
        else git(cwd, "add", "--all", "--force", "--intent-to-add");

        // An edit may rename an agent, and then its name no longer tells which agent it was.
        const mayRename = change.some(([name]) => name === "edit");
        const gained = [...(await authorityIn(cwd))].filter(
          ([key, level]) => level > (before.get(key) ?? Infinity) && (key.includes("/") || !mayRename),
        );
        const { status, stdout } = aclint(["diff", "--base", "main"], { cwd });
        if (gained.length > 0) expect(status, `${gained.join("; ")}\n${stdout}`).not.toBe(0);
        seen.widened += gained.length > 0 && status === 1;
        seen.passed += status === 0;
      },
    ),
    { numRuns: Number(process.env.ACLINT_PROPERTY_RUNS ?? 80) + 1, examples: [ONLY_A_LINK] },
  );
  // Neither a generator that widens nothing nor a diff that refuses everything would show anything.
  expect(Math.min(seen.widened, seen.passed)).toBeGreaterThan(5);
}, 600_000);
