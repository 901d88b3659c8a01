import { mergeBaseOf } from '../../sources/git/history.js';
import { CannotRun } from '../../util/errors.js';
import type { Api } from './api.js';
import { mergeBaseByApi, pullRequestPaths, pushedPaths } from './changed-files.js';
import type { Checkout } from './checkout.js';
import { commitIn, type Event, isPrivileged } from './event.js';

/** What to lint, and against what. With neither `base` nor `changed`, everything. */
export interface Scope {
  /** Undefined where the workspace has files but no commit. */
  readonly rev?: string;
  readonly base?: string;
  /** From the API, where git cannot have the base. */
  readonly changed?: readonly string[];
  /** Set where the linted tree must not be trusted. */
  readonly settingsRev?: string;
  readonly notes: readonly string[];
}

/** The pull request as data, with the settings of its base. Any doubt is a failure, never a look at the wrong tree. */
async function privilegedScope(
  { sha, base, head, pullRequest }: Event,
  checkout?: Checkout,
): Promise<Pick<Scope, 'rev' | 'settingsRev'>> {
  if (!head || !checkout || !(await checkout.obtain(head, `refs/pull/${pullRequest}/head`))) {
    throw new CannotRun(
      "the pull request's commit could not be fetched, so nothing was checked; run actions/checkout first, with contents: read",
    );
  }
  for (const settingsRev of [base, commitIn(sha)]) {
    if (settingsRev && settingsRev !== head && (await checkout.obtain(settingsRev))) return { rev: head, settingsRev };
  }
  throw new CannotRun(
    'the base commit could not be fetched, and on pull_request_target the settings come only from there',
  );
}

type Comparison = Pick<Scope, 'base' | 'notes'>;

/** Undefined when git cannot have the base. */
async function compareByGit(
  { base, head, pullRequest }: Event,
  rev: string,
  checkout: Checkout,
  api?: Api,
): Promise<Comparison | undefined> {
  // The payload's base may lag behind the commit that GitHub merged into.
  const [first, second] = checkout.parentsOf(rev);
  if (pullRequest && first && second && second === head)
    return (await checkout.obtain(first)) ? { base: first, notes: [] } : undefined;
  if (!base || !(await checkout.obtain(base))) return undefined;
  if (!pullRequest || mergeBaseOf(checkout.repository, base, rev)) return { base, notes: [] };
  const forkPoint = api && commitIn(await mergeBaseByApi(api, base, rev));
  if (forkPoint && (await checkout.obtain(forkPoint))) return { base: forkPoint, notes: [] };
  return { base, notes: ['The merge base could not be found, so later work on the base branch shows as a change.'] };
}

async function compareByApi({ pullRequest, base = '', head = '' }: Event, api?: Api): Promise<Scope> {
  const changed = api && (await (pullRequest ? pullRequestPaths(api, pullRequest) : pushedPaths(api, base, head)));
  const linted = changed ? '' : 'every checkpoint was linted and ';
  return { changed, notes: [`The base commit could not be fetched, so ${linted}nothing was compared with it.`] };
}

export async function scopeOf(event: Event, checkout?: Checkout, api?: Api): Promise<Scope> {
  const tree = isPrivileged(event) ? await privilegedScope(event, checkout) : { rev: checkout?.head };
  if (!event.base && !event.pullRequest) return { ...tree, notes: [] };
  const byGit = checkout && tree.rev ? await compareByGit(event, tree.rev, checkout, api) : undefined;
  const { notes, ...comparison } = byGit ?? (await compareByApi(event, api));
  // A checkout of the base branch shows no change, which must not read as a pass of the pull request.
  const isElsewhere = event.pullRequest && tree.rev && tree.rev !== event.sha && tree.rev !== event.head;
  const caution = isElsewhere ? ['What was linted is the checkout, which is not the commit of this pull request.'] : [];
  return { ...tree, ...comparison, notes: [...caution, ...notes] };
}
