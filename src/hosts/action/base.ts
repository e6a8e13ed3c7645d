import { quote } from "../../base/text/escape.js";
import type { Repository } from "../../compare/repository/git.js";
import type { Event } from "./event.js";

/** How much history a shallow clone is given, at most, to find where a branch left its base. */
const SEARCH_DEPTH = 250;

export function hasBase({ name }: Event, requested: string | undefined): boolean {
  if (requested !== undefined) return requested !== "none";
  return (
    name === "pull_request" || name === "pull_request_target" || name === "merge_group" || name === "push"
  );
}

/** The commit to compare with, fetched if the checkout lacks it. A repository's first push has none. */
export function baseCommit(
  repository: Repository,
  event: Event,
  requested: string | undefined,
): string | undefined {
  const head = repository.resolve("HEAD") ?? "HEAD";

  function obtain(revision: string): string {
    const commit = repository.resolve(revision) ?? repository.fetch(revision.replace(/^origin\//, ""));
    if (commit !== undefined) return commit;
    throw new Error(
      `the base ${quote(revision)} is not in the checkout and could not be fetched; check out with fetch-depth: 0`,
    );
  }

  /** Against the base's tip, what it gained since the fork would look like this branch's doing. */
  function forkPoint(revision: string): string {
    const tip = obtain(revision);
    if (repository.mergeBase(tip) === undefined && repository.isShallow) {
      for (const commit of [tip, head]) repository.fetch(commit, SEARCH_DEPTH);
    }
    return repository.mergeBase(tip) ?? tip;
  }

  if (requested !== undefined) return forkPoint(requested);
  const { pull_request: pull, merge_group: group, before, ref, repository: hosted } = event;
  if (event.name === "merge_group" && group?.base_sha) return obtain(group.base_sha);
  if (event.name === "push" && before) {
    if (!/^0+$/.test(before)) return obtain(before);
    const trunk = hosted?.default_branch;
    return trunk === undefined || ref === `refs/heads/${trunk}` ? undefined : forkPoint(`origin/${trunk}`);
  }

  // The default checkout is a trial merge. Its first parent is the base, and the event's may be stale.
  const [first, second] = repository.parentsOf(head);
  const isTrialMerge = event.name === "pull_request" ? head !== pull?.head?.sha : second === pull?.head?.sha;
  if (first && second && isTrialMerge) return obtain(first);
  if (!pull?.base?.sha) throw new Error("the event names no base; set diff-base");
  const base = forkPoint(pull.base.sha);
  if (event.name === "pull_request_target" && head !== pull.head?.sha) {
    throw new Error("the checkout is not the pull request's; run on pull_request instead");
  }
  return base;
}
