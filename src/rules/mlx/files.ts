// mlx-lm reads every model*.safetensors at the top of the folder, and never the index.
import { defineCheck, fails } from '../../engine/check.js';
import { mlxKeys } from '../../expect/mlx/keys.js';
import { mlxModel } from '../../expect/mlx/model.js';
import { files, tensors } from '../../facts/basic.js';
import type { Files, Shard } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { readUnlisted } from '../../facts/stored-files.js';
import { buildTensors } from '../../facts/tensors.js';
import { forgottenShards, isAbsent, shardList, weightFiles } from '../../facts/weight-files.js';
import { GLOB, misnamedWeights } from '../../loaders/mlx-lm.js';
import { parameterName } from '../../tensors/parameters.js';
import { namesOf } from '../../util/collections.js';
import { joinPath } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { agree, count } from '../../util/words.js';
import { leftoverWeights } from '../weights/rules.js';
import { inMlx, mlxCheck } from './facts.js';

const MAX_FILES = 50;

export const unfound = (files: Files): Shard[] =>
  weightFiles(files).filter((shard) => !GLOB.test(shard.name) && !isAbsent(shard));

export const filesInMlx = defineCheck({
  ...mlxCheck,
  what: 'the names of the weight files',
  appliesTo: ({ isMain, loader }) => isMain && (loader === 'transformers' || loader === 'other'),
  needs: { files },
  *run({ checkpoint, files }) {
    const lost = checkpoint.loader === 'other' ? misnamedWeights(files.names) : namesOf(unfound(files));
    if (!lost[0]) return;
    yield {
      subject: 'mlx files',
      items: lost,
      stage: 'files',
      impacts: [fails('mlx-lm', { does: `does not find ${agree(lost.length, 'it', 'them')}` })],
      message: `${nameList(lost)} ${agree(lost.length, 'does', 'do')} not match model*.safetensors`,
      help: lost[0].endsWith('.safetensors')
        ? 'start each name with "model", in any index too, and keep the files at the top of the folder'
        : 'load the model with transformers and save it again, which writes safetensors',
      at: checkpoint.loader === 'other' ? { file: joinPath(checkpoint.folder, lost[0]) } : { shard: lost[0] },
    };
  },
});

/** The files that it reads with the checkpoint's own. */
export const strays: Fact<Shard[] | undefined> = ({ folder, facts: { files } }) => {
  const own = new Set(namesOf([...weightFiles(files), ...forgottenShards(files)]));
  const others = folder.names.filter((name) => GLOB.test(name) && !own.has(name)).slice(0, MAX_FILES);
  if (!others.length || files.isSuperseded || unfound(files).length) return undefined;
  return readUnlisted(folder, others);
};

export const straysInMlx = defineCheck({
  ...mlxCheck,
  rule: leftoverWeights,
  what: 'the other files that mlx-lm reads',
  needs: { files, strays, model: mlxModel, keysOf: mlxKeys },
  optional: { tensors },
  run({ files, strays, model, keysOf, tensors }) {
    const it = agree(strays.length, 'it', 'them');
    const problem = {
      subject: 'mlx files',
      stage: 'files',
      message: `${shardList(strays)} ${agree(strays.length, 'lies', 'lie')} beside the weights and ${agree(strays.length, 'matches', 'match')} model*.safetensors`,
      help: `delete ${it}, or move ${it} to a subfolder`,
      at: { file: strays[0]?.path ?? '' },
      items: namesOf(strays),
      explains: [{ about: 'spare-file' }, { about: 'stale-file' }],
    } as const;
    const others = strays.filter(({ oid }) => !oid || !files.shards.some((shard) => shard.oid === oid));
    const theirs = buildTensors(others, tensors?.quantization);
    const repeated = [...theirs.byName.keys()].filter((name) => tensors?.byName.has(name));
    return inMlx(model, function* ({ learnt }) {
      const refused = keysOf(learnt, theirs)?.extra.map(parameterName) ?? [];
      if (strays.some(({ cause }) => cause)) yield { ...problem, does: 'fails on a file that it cannot read' };
      else if (refused.length && keysOf(learnt)?.extra.length === 0)
        yield { ...problem, does: `reads ${it} too and refuses ${nameList(refused, 1)}` };
      else if (repeated.length) {
        // Which copy wins depends on the order in which the disk lists the files.
        const does = `may take its copy of ${count(repeated.length, 'tensor')} from there`;
        yield { ...problem, effect: 'loads-wrong', does, unproven: true };
      } else if (others.some(({ header }) => !header || !learnt))
        yield { ...problem, does: 'fails on any tensor there that the model lacks', unproven: true };
    });
  },
});
