import { execFileSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { NODES, runAction } from "../support/action.js";
import { CLEAN } from "../support/contracts.js";
import { asTemplate } from "../support/eslint.js";
import { commit, git, repository } from "../support/git.js";
import { aclint, project, ROOT } from "../support/project.js";

const READS = `${CLEAN}permissions: [db:read]\n`;
const EXPORTS = `${CLEAN}permissions: [db:read, db:export]\n`;
const ZEROS = "0".repeat(40);
const GATE = { "fail-on-widening": "true" };

/** What actions/checkout leaves: one ref, fetched at a depth or whole, and detached. */
function checkout(origin, ref, depth = ["--depth=1"]) {
  const folder = project();
  git(folder, "init", "--quiet");
  git(folder, "remote", "add", "origin", `file://${origin}`);
  git(folder, "fetch", "--quiet", ...depth, "origin", ref);
  git(folder, "checkout", "--quiet", "--detach", "FETCH_HEAD");
  return folder;
}

/** A pull request whose base has since gained a contract, with its trial merge on the branch "merge". */
function pullRequest(before, after, labels = []) {
  const origin = repository({ ...before, "steady/contract.yaml": CLEAN.replace("name: a", "name: steady") });
  const stale = git(origin, "rev-parse", "HEAD");
  git(origin, "switch", "--quiet", "--create", "topic");
  commit(origin, after);
  const head = commit(origin, { "notes.md": "a later commit" });
  git(origin, "switch", "--quiet", "main");
  commit(origin, { "meanwhile/contract.yaml": CLEAN.replace("name: a", "name: meanwhile") });
  git(origin, "switch", "--quiet", "--create", "merge");
  git(origin, "merge", "--quiet", "--no-ff", "--no-edit", "topic");
  const payload = {
    pull_request: { base: { sha: stale }, head: { sha: head }, labels: labels.map((name) => ({ name })) },
  };
  return { origin, event: "pull_request", payload };
}

const rowsOf = (summary) =>
  Array.from(
    summary.matchAll(/^\| \S+ (widens|unclear|narrows) \| (\S+) /gm),
    ([, direction, place]) => `${direction} ${place}`,
  );

describe.each(NODES)("the Action on %s", (node) => {
  const onPull = ({ origin, ...event }, inputs) =>
    runAction(node, checkout(origin, "merge"), { ...event, inputs });
  const widening = (labels) => pullRequest({ "contract.yaml": READS }, { "contract.yaml": EXPORTS }, labels);

  test("on a depth-1 merge commit, opens the summary with the pull request's own changes", async () => {
    const { status, summary, annotations, outputs } = await onPull(widening());
    expect([status, outputs.widenings, rowsOf(summary)]).toEqual([0, "1", ["widens contract.yaml:4"]]);
    expect(summary).toMatch(
      /^# ⚠️ aclint passed, with something to review\n\n- Review the 1 change .*\n\n## Authority changes/,
    );
    expect(annotations).toEqual([
      expect.stringMatching(
        /^::warning file=contract.yaml,line=4,title=authority-widens::the permission db:export/,
      ),
    ]);
  });

  test("the README's summary is what a run writes", async () => {
    const before = readFileSync(join(ROOT, "fixtures/examples/billing-agent/contract.yaml"), "utf8");
    const after = before
      .replace("  - invoices:read\n", "  - invoices:delete\n")
      .replace("maximum: 5000", "maximum: 5000000")
      .replace("amount > 1000", "amount > 5000");
    const { summary } = await onPull(
      pullRequest({ "billing/contract.yaml": before }, { "billing/contract.yaml": after }),
    );
    const table = summary.split("\n\n").find((part) => part.startsWith("|"));
    const compact = (text) => text.replace(/ +/g, " ").replace(/-{3,}/g, "---");
    expect(compact(readFileSync(join(ROOT, "README.md"), "utf8"))).toContain(table);
  });

  test("a full clone stays full", async () => {
    const { origin, ...event } = widening();
    const folder = checkout(origin, "topic", []);
    const payload = {
      pull_request: { ...event.payload.pull_request, base: { sha: git(origin, "rev-parse", "main") } },
    };
    expect(rowsOf((await runAction(node, folder, { ...event, payload })).summary)).toEqual([
      "widens contract.yaml:4",
    ]);
    expect(git(folder, "rev-parse", "--is-shallow-repository")).toBe("false");
  });

  test("a shallow checkout of the head, or with diff-base, is compared with the fork point", async () => {
    const { origin, ...event } = widening();
    for (const options of [event, { inputs: { "diff-base": "origin/main" } }]) {
      expect(rowsOf((await runAction(node, checkout(origin, "topic"), options)).summary)).toEqual([
        "widens contract.yaml:4",
      ]);
    }
    expect((await onPull(widening(), { "diff-base": "none" })).summary).not.toContain("Authority");
  });

  test("a label accepts only what was there when it was added", async () => {
    const { origin, event, payload } = widening(["other", "Authority-Approved"]);
    const cwd = checkout(origin, "merge");
    const after = (action, name, more) =>
      runAction(node, cwd, {
        event,
        payload: { ...payload, action, label: name && { name }, ...more },
        inputs: GATE,
      });

    expect(await after("labeled", "Authority-Approved", { sender: { login: "octocat" } })).toMatchObject({
      status: 0,
      summary: expect.stringContaining(`which octocat added at commit ${payload.pull_request.head.sha}`),
    });
    for (const [action, name] of [["synchronize"], ["labeled", "other"]]) {
      expect(await after(action, name)).toMatchObject({
        status: 1,
        summary: expect.stringContaining("remove it and add it again"),
      });
    }
    const pull_request = { ...payload.pull_request, labels: [] };
    expect(await after("unlabeled", "authority-approved", { pull_request })).toMatchObject({
      status: 1,
      summary: expect.stringContaining('add the label "authority-approved"'),
    });
  });

  test("a label does not accept a commit that was pushed before its run checked the branch out", async () => {
    const { origin, event, payload } = widening(["authority-approved"]);
    const labelled = { ...payload, action: "labeled", label: { name: "authority-approved" } };
    const run = () => runAction(node, checkout(origin, "topic"), { event, payload: labelled, inputs: GATE });
    expect((await run()).status).toBe(0);
    git(origin, "switch", "--quiet", "topic");
    commit(origin, { "contract.yaml": EXPORTS.replace("db:export", "db:export, db:list") });
    expect(await run()).toMatchObject({
      status: 1,
      summary: expect.stringContaining("not the commit that got"),
    });
  });

  test("a change that only narrows needs no label", async () => {
    const narrowing = pullRequest({ "contract.yaml": EXPORTS }, { "contract.yaml": READS });
    expect((await onPull(narrowing, GATE)).status).toBe(0);
  });

  test.each(["pull_request_review", "pull_request_review_comment"])(
    "%s is compared, and gated, as its pull request is",
    async (event) => {
      const { status, summary } = await onPull({ ...widening(["authority-approved"]), event }, GATE);
      expect([status, rowsOf(summary)]).toEqual([1, ["widens contract.yaml:4"]]);
    },
  );

  test.each([
    ["workflow_dispatch", {}, "the event workflow_dispatch gives none"],
    ["issue_comment", {}, "the event issue_comment gives none"],
    ["issue_comment", { "diff-base": "main" }, "the base is what is checked out"],
    ["push", { "diff-base": "none" }, "diff-base is none"],
  ])("the gate fails where it can compare nothing: %s with %j", async (event, inputs, why) => {
    const cwd = repository({ "contract.yaml": READS });
    const { status, annotations } = await runAction(node, cwd, { event, inputs: { ...inputs, ...GATE } });
    expect([status, annotations]).toEqual([1, [expect.stringContaining(why)]]);
  });

  test("the trial merge of an earlier push is not taken for the pull request", async () => {
    const { origin, event, payload } = pullRequest({ "contract.yaml": READS }, {});
    const merge_commit_sha = git(origin, "rev-parse", "merge");
    git(origin, "switch", "--quiet", "topic");
    const head = { sha: commit(origin, { "contract.yaml": EXPORTS }) };
    const pull_request = { ...payload.pull_request, head, merge_commit_sha };
    expect(await onPull({ origin, event, payload: { pull_request } }, GATE)).toMatchObject({
      status: 1,
      summary: expect.stringContaining("cannot be seen"),
    });
  });

  test("a fork point is found however far back it is", async () => {
    const { origin } = widening();
    const empty = "commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\n";
    const input = `${empty}from refs/heads/main^0\n${empty.repeat(300)}`;
    execFileSync("git", ["fast-import", "--quiet"], { cwd: origin, input });
    const inputs = { "diff-base": "origin/main" };
    expect(rowsOf((await runAction(node, checkout(origin, "topic"), { inputs })).summary)).toEqual([
      "widens contract.yaml:4",
    ]);
  });

  test("a rename is followed, a deletion is unclear, and a removal is pinned to a line that exists", async () => {
    const named = (name, more = "") => READS.replace("name: a", `name: ${name}`) + more;
    const before = {
      "a/contract.yaml": named("a", "\n\nconstraints:\n  - {type: n, maximum: 1}\n"),
      "b/contract.yaml": named("b"),
    };
    const { summary, annotations } = await onPull(
      pullRequest(before, {
        "a/contract.yaml": null,
        "c/contract.yaml": named("a"),
        "b/contract.yaml": null,
      }),
    );
    expect(rowsOf(summary)).toEqual(["widens c/contract.yaml:1", "unclear b/contract.yaml"]);
    expect(annotations).toHaveLength(2);
  });

  test("a pull request cannot loosen its own checks unseen", async () => {
    const after = {
      "contract.yaml": `${EXPORTS}# aclint-disable-file AC201 -- why\n`,
      "aclint.config.yaml": "ignore: [/contract.yaml]\nrules: {AC302: off}",
    };
    const { status, summary } = await onPull(pullRequest({ "contract.yaml": READS }, after), GATE);
    expect([status, rowsOf(summary)]).toEqual([
      1,
      [
        "widens contract.yaml:4",
        "unclear contract.yaml:5",
        "unclear contract.yaml:1",
        "unclear aclint.config.yaml:1",
        "unclear aclint.config.yaml:2",
      ],
    ]);
  });

  test("pushes and merge queues are compared with the commit that they name", async () => {
    const origin = repository({ "contract.yaml": READS });
    const base = git(origin, "rev-parse", "HEAD");
    commit(origin, { "contract.yaml": EXPORTS });
    commit(origin, {});
    for (const options of [
      { event: "push", payload: { before: base } },
      { event: "merge_group", payload: { merge_group: { base_sha: base } } },
    ]) {
      expect(rowsOf((await runAction(node, checkout(origin, "main"), options)).summary)).toEqual([
        "widens contract.yaml:4",
      ]);
    }
  });

  test("a first push is compared with the default branch, or with nothing", async () => {
    const { origin } = widening();
    const push = (branch) =>
      runAction(node, checkout(origin, branch), {
        event: "push",
        payload: { before: ZEROS, ref: `refs/heads/${branch}`, repository: { default_branch: "main" } },
      });
    expect(rowsOf((await push("topic")).summary)).toEqual(["widens contract.yaml:4"]);
    expect(await push("main")).toMatchObject({ status: 0, outputs: { widenings: "3" } });
  });

  test("an approval removed from a contract in code is stopped", async () => {
    const held = (approvals) => ({ "src/agent.ts": asTemplate(`${READS}approvals: [${approvals}]\n`) });
    const { status, summary } = await onPull(pullRequest(held("db:read"), held("")), GATE);
    expect([status, rowsOf(summary)]).toEqual([1, ["widens src/agent.ts:6"]]);
  });

  test.each([
    ["pull_request", {}],
    ["pull_request_target", {}],
    ["pull_request_target", { "diff-base": "origin/main" }],
  ])("refuses on %s when the base is what is checked out: %j", async (event, inputs) => {
    const { origin, payload } = widening();
    // A base that is a merge itself looks like a trial merge.
    git(origin, "switch", "--quiet", "--create", "side", "main~1");
    commit(origin, { "side.md": "" });
    git(origin, "switch", "--quiet", "main");
    git(origin, "merge", "--quiet", "--no-edit", "side");
    const options = { event, payload, inputs: { ...inputs, ...GATE } };
    expect(await runAction(node, checkout(origin, "main"), options)).toMatchObject({
      status: 1,
      summary: expect.stringContaining("cannot be seen"),
    });
  });

  test("a checkout below the workspace is as one at the root", async () => {
    const after = { "a/contract.yaml": `${EXPORTS}provisional: true\n`, "a/aclint.txt": "" };
    const { origin, ...event } = pullRequest({ "a/contract.yaml": READS }, after);
    const told = ({ status, annotations, summary, sarif }) => ({ status, annotations, summary, sarif });
    const atRoot = told(await runAction(node, checkout(origin, "merge"), event));
    expect(atRoot.annotations[0]).toContain("file=a/contract.yaml");
    for (const paths of ["src", ""]) {
      const workspace = project();
      renameSync(checkout(origin, "merge"), join(workspace, "src"));
      expect(told(await runAction(node, workspace, { ...event, inputs: { paths } }))).toEqual(atRoot);
    }
  });

  test.skipIf(process.getuid?.() !== 0)(
    "it trusts a workspace that another user owns, as the CLI does not",
    async () => {
      const { origin, ...event } = widening();
      const cwd = checkout(origin, "merge");
      execFileSync("chown", ["-R", "12345", cwd]);
      expect(rowsOf((await runAction(node, cwd, event)).summary)).toEqual(["widens contract.yaml:4"]);
      expect(aclint(["diff", "--base", "HEAD"], { cwd }).stderr).toContain("dubious ownership");
    },
  );

  test("a base that cannot be had is a warning, or with fail-on-widening a failure", async () => {
    const folder = checkout(widening().origin, "main");
    const push = (inputs) =>
      runAction(node, folder, { event: "push", payload: { before: "1".repeat(40) }, inputs });
    expect(await push({})).toMatchObject({
      status: 0,
      annotations: [expect.stringMatching(/^::warning::cannot compare/)],
      summary: expect.stringContaining("incomplete"),
    });
    expect((await push(GATE)).status).toBe(1);
  });
});
