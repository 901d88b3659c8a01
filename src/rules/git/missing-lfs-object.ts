import { defineRule } from '../../engine/check.js';
import type { StoredFile } from '../../facts/checkpoint.js';
import { faultText } from '../../facts/faults.js';
import { missingObjects } from '../../facts/lfs-objects.js';
import { roleOf } from '../../facts/roles.js';
import { shardList } from '../../facts/weight-files.js';
import { groupBy } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { PUSH_OBJECTS } from '../advice.js';

export const missingObjectText = (files: readonly StoredFile[]): string =>
  `${files.length > 1 ? 'each of ' : ''}${shardList(files)} ${faultText({ code: 'lost' })}, so a clone cannot get it`;

const isSmall = ({ name }: StoredFile): boolean =>
  !['weights', 'otherWeights'].includes(roleOf(nameOf(name)) ?? 'weights');

export const missingLfsObject = defineRule({
  id: 'missing-lfs-object',
  severity: 'error',
  needs: [],
  asks: { missing: missingObjects },
  appliesTo: () => true,
  // Last, since a rule that tried to read a small file has already said that its object is missing.
  stage: 'history',
  docs: {
    summary: 'A file of the model is an LFS pointer whose object was never pushed. In the Action, and with `--lfs`.',
    why: 'The push succeeds if the hook of git-lfs did not run. Every clone then fails with "smudge filter lfs failed".',
    reports: [
      'A tokenizer or other small file, or weights for another runtime such as ONNX, whose object the LFS server says it lacks. Shards are reported as `missing-shard`, and a file that another rule reads by that rule.',
    ],
    allows: [
      'A server that refuses, stalls or cannot be reached, which is a stated skip.',
      'Objects that only the base has, and files that are no part of a model, such as pictures.',
    ],
  },
  *check({ missing }) {
    if (missing?.unknown) yield { skipped: `whether the LFS objects were pushed: ${missing.unknown}` };
    for (const [areSmall, files] of groupBy(missing?.others ?? [], isSmall)) {
      yield {
        subject: areSmall ? 'small files' : 'weights',
        about: areSmall ? 'lfs-object' : undefined,
        message: missingObjectText(files),
        help: PUSH_OBJECTS,
        at: { file: files[0].path },
      };
    }
  },
});
