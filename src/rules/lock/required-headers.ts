import { defineCheck, POLICY } from '../../engine/check.js';
import { configFiles, files, indexFile } from '../../facts/basic.js';
import type { StoredFile } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { onnxFiles } from '../../facts/onnx.js';
import { shardList, weightFiles } from '../../facts/weight-files.js';
import { LIMITS } from '../../formats/limits.js';
import { formatByName } from '../../formats/weights/read.js';
import { namesOf } from '../../util/collections.js';
import { agree } from '../../util/words.js';
import { fetchAdvice } from '../advice.js';
import { missingShard } from '../weights/rules.js';
import { lockAdvice } from './lock-file.js';

/** An empty file and an object that the server lacks are errors already. */
const isPointer = ({ standIn, size, fault }: StoredFile): boolean => Boolean(standIn) && size !== 0 && !fault;

const unreadGraphs: Fact<StoredFile[]> = async ({ facts, ask }) => {
  const graphs = (facts.checkpoint.isMain && (await ask(onnxFiles))?.graphs) || [];
  return graphs.flatMap(({ file, model }) => (model || (file.size ?? 0) > LIMITS.onnxBytes ? [] : file));
};

export const requiredHeadersCheck = defineCheck({
  rule: missingShard,
  what: 'whether the headers are known',
  impacts: [POLICY],
  appliesTo: ({ require }) => require === 'headers',
  needs: { files, unreadGraphs },
  optional: { indexFile, configFiles },
  *run({ checkpoint, files, unreadGraphs, indexFile, configFiles = [] }) {
    const shards = weightFiles(files).filter(
      ({ name, header, cause, isLocked }) => !header && !cause && !isLocked && formatByName(name) !== 'other',
    );
    const pointers = [...shards, ...unreadGraphs].filter(isPointer);
    const [first] = pointers;
    if (first) {
      yield {
        subject: 'headers',
        items: namesOf(pointers),
        message: `headers are required, but ${shardList(pointers)} ${agree(pointers.length, `is a ${first.standIn} pointer`, `are ${first.standIn} pointers`)} with no entry in a lock`,
        help: first.oid ? lockAdvice(checkpoint.folder) : fetchAdvice(first.standIn),
        at: { file: first.path },
      };
    }
    // Headers prove little without what they are compared with.
    for (const file of [...(indexFile ? [indexFile] : []), ...configFiles]) {
      if (!isPointer(file) || file.json) continue;
      yield {
        subject: file.name,
        message: `headers are required, but ${file.name}, which they are checked against, is a ${file.standIn} pointer`,
        help: 'commit it as plain text, or fetch it',
        remedy: file.oid ? { code: 'fetch', what: 'index' } : undefined,
        at: { file: file.path },
      };
    }
  },
});
