import type { Rule } from '../../engine/check.js';

export const invalidLock: Rule = {
  id: 'invalid-lock',
  severity: 'warning',
  docs: {
    summary: '`shard-lint.lock` is out of date, damaged or of no use.',
    why: 'The lock stands in for the headers behind LFS pointers. Where it cannot, shapes, dtypes and damage go unchecked in CI. `--require headers` makes that an error.',
    reports: [
      'A file whose SHA-256 or size is not that of its entry, or that took the place of one in the lock. In git, also a new file that `lock` could record.',
      'Merge conflict markers, a lock that is cut short or edited, or one past a limit. None of it is then used.',
      'A lock of a newer version, and one that is itself a pointer whose content is not at hand.',
    ],
    allows: [
      'A folder with no lock, a file that was only renamed, and an entry whose file is gone.',
      'Real weights on disk of the size that the lock gives: they are read, and not hashed. `shard-lint lock --check` hashes them.',
    ],
  },
};
