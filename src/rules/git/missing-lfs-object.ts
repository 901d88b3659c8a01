import { defineCheck, fails } from '../../engine/check.js';
import type { StoredFile } from '../../facts/checkpoint.js';
import { faultText } from '../../facts/faults.js';
import { missingObjects } from '../../facts/lfs-objects.js';
import { roleOf } from '../../facts/roles.js';
import { shardList } from '../../facts/weight-files.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { PUSH_OBJECTS } from '../advice.js';
import { missingLfsObject } from './rules.js';

export const missingObjectText = (files: readonly StoredFile[]): string =>
  `${files.length > 1 ? 'each of ' : ''}${shardList(files)} ${faultText({ code: 'lost' })}, so a clone cannot get it`;

const isSmall = ({ name }: StoredFile): boolean =>
  !['weights', 'otherWeights'].includes(roleOf(nameOf(name)) ?? 'weights');

export const missingLfsObjectCheck = defineCheck({
  rule: missingLfsObject,
  what: 'whether the LFS objects were pushed',
  // The clone itself fails.
  impacts: [fails('any')],
  appliesTo: () => true,
  needs: { missing: missingObjects },
  *run({ missing }) {
    for (const [areSmall, files] of groupBy(missing.others, isSmall)) {
      yield {
        subject: areSmall ? 'small files' : 'weights',
        items: namesOf(files),
        about: areSmall ? 'lfs-object' : undefined,
        message: missingObjectText(files),
        help: PUSH_OBJECTS,
        at: { file: files[0].path },
      };
    }
  },
});
