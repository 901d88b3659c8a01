import { posix } from 'node:path';
import { breaksSomeUses, type Description, defineCheck, fails, POLICY } from '../../engine/check.js';
import { files } from '../../facts/basic.js';
import { lfsTracking, type StoredInGit } from '../../facts/lfs-tracking.js';
import { roleOf } from '../../facts/roles.js';
import { POINTER_BYTES } from '../../formats/pointer.js';
import { groupBy, maxBy, namesOf, unique } from '../../util/collections.js';
import { folderOf, nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { gitOn } from '../../util/shell.js';
import { agree } from '../../util/words.js';
import { lfsMismatch } from './rules.js';

const HOST_LIMITS =
  'outside LFS the Hugging Face Hub refuses a file over 10 MiB, and GitHub warns at 50 MiB and refuses one over 100 MiB';

type Group = readonly [StoredInGit, ...StoredInGit[]];

const MIB = 2 ** 20;
/** The lowest of the hosts' limits. */
const MAX_PLAIN_BYTES = 10 * MIB;

/** Weights by their extension. Any other file by its name, since `*.json` would take the configs along. */
function patternOf({ path }: StoredInGit): string {
  const name = nameOf(path);
  const role = roleOf(name);
  return role === 'weights' || role === 'otherWeights'
    ? name.replace(/^.*\./s, '*.')
    : name.replace(/[*?[\]]/g, '?').replace(/^[-!]/, '?');
}

/** A submodule has attributes and an index of its own. */
const within = ([{ submodule }]: Group): string[] => (submodule ? ['-C', submodule] : []);

function trackAdvice(files: Group): string {
  const track = `run ${gitOn([...within(files), 'lfs', 'track'], unique(files.map(patternOf)))}`;
  const isOverridden = files.some(({ filter }) => filter !== 'unspecified');
  return `${isOverridden ? 'remove the line of .gitattributes that unsets or changes the filter, ' : ''}${track}`;
}

const addAgain = (files: Group): string =>
  gitOn(
    [...within(files), 'add', '--renormalize', '--'],
    unique(files.map(({ path, submodule }) => folderOf(submodule ? posix.relative(submodule, path) : path))),
  );

const PROBLEMS = {
  pointer: (files: Group, names: string): Description => ({
    message: `${names} ${agree(files.length, 'is an LFS pointer', 'are LFS pointers')} with no filter=lfs in .gitattributes, so a clone gets ${files[0].size} bytes of text in place of ${agree(files.length, 'the', 'each')} file`,
    help: `${trackAdvice(files)}, and commit .gitattributes`,
  }),
  content: (files: Group, names: string): Description => ({
    impacts: [breaksSomeUses('any')],
    message: `${names} ${agree(files.length, 'has', 'have')} filter=lfs in .gitattributes, but git holds the content and no pointer, so a clone warns and shows ${agree(files.length, 'it', 'them')} as modified${files.some(({ size }) => size > MAX_PLAIN_BYTES) ? `; ${HOST_LIMITS}` : ''}`,
    help: `run \`git lfs install\`, then ${addAgain(files)}`,
  }),
  large: (files: Group, names: string): Description => ({
    impacts: [POLICY],
    unproven: true,
    message: `${names} ${agree(files.length, 'is', 'are')} in git without LFS, at ${agree(files.length, '', 'up to ')}${((maxBy(files, ({ size }) => size)?.size ?? 0) / MIB).toFixed(1)} MiB; ${HOST_LIMITS}`,
    help: `${trackAdvice(files)}, then ${addAgain(files)}, and commit .gitattributes too; the limits also hold for earlier commits`,
  }),
};

function mismatchOf({ isPointer, filter, size }: StoredInGit): keyof typeof PROBLEMS | undefined {
  if (filter === 'lfs') return isPointer ? undefined : 'content';
  return isPointer ? 'pointer' : size > MAX_PLAIN_BYTES ? 'large' : undefined;
}

export const lfsMismatchCheck = defineCheck({
  rule: lfsMismatch,
  what: 'which files LFS tracks',
  impacts: [fails('any')],
  appliesTo: () => true,
  needs: { tracking: lfsTracking, files },
  *run({ tracking, files }) {
    // `invalid-shard` reports a garbled pointer.
    const garbled = new Set(namesOf(files.shards.filter(({ cause, size = 0 }) => cause && size < POINTER_BYTES)));
    const checked = tracking.files.filter(({ name, isPointer }) => isPointer || !garbled.has(name));
    for (const [submodule, together] of groupBy(checked, ({ submodule }) => submodule)) {
      for (const [kind, alike] of groupBy(together, mismatchOf)) {
        if (!kind) continue;
        const subject = submodule ? `${kind} in ${submodule}` : kind;
        yield {
          ...PROBLEMS[kind](alike, nameList(namesOf(alike))),
          subject,
          items: namesOf(alike),
          at: { file: alike[0].path },
        };
      }
    }
    const [first] = tracking.unknown;
    if (first) yield { what: `whether LFS tracks ${nameList(namesOf(tracking.unknown))}`, unread: first.cause };
  },
});
