// vLLM finds its weights by patterns, where transformers goes by name.
import { posix } from 'node:path';
import { defineCheck, fails, type Problem } from '../../engine/check.js';
import { vllmKeys } from '../../expect/vllm/keys.js';
import { served } from '../../expect/vllm/served.js';
import { files, tensors } from '../../facts/basic.js';
import type { Shard } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { readUnlisted } from '../../facts/stored-files.js';
import { buildTensors } from '../../facts/tensors.js';
import { shardList } from '../../facts/weight-files.js';
import { CONSOLIDATED } from '../../loaders/vllm.js';
import { namesOf } from '../../util/collections.js';
import { joinPath } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { agree, count } from '../../util/words.js';
import { type InRelease, inEachRelease } from '../each-release.js';
import { leftoverWeights } from '../weights/rules.js';
import { followsIndex, readsCheckpoint, vllmCheck } from './facts.js';
import { namesIn } from './unexpected-keys.js';

const MAX_FILES = 50;
const TRAINER_FILE = /(training_args|optimizer)\.bin$/;

/** The files beside the checkpoint's own that vLLM reads with them, or in their place. */
const strays: Fact<Shard[] | undefined> = async (context) => {
  const { folder, facts } = context;
  if (followsIndex(context) || facts.checkpoint.format === 'none') return undefined;
  const withEnding = (ending: string): string[] =>
    folder.names.filter((name) => name.endsWith(ending) && !name.startsWith('.'));
  const read = withEnding('.safetensors').length
    ? withEnding('.safetensors')
    : withEnding('.bin').filter((name) => !TRAINER_FILE.test(name));
  const own = new Set(namesOf(facts.files?.shards ?? []));
  const others = read.filter((name) => !own.has(name)).slice(0, MAX_FILES);
  return others.length ? readUnlisted(folder, others) : undefined;
};

/** vLLM reads files in this order, so the last copy of a tensor wins. */
const inOrder = (name: string): string => name.replace(/\d+/g, (number) => number.padStart(20, '0'));

export const strayFiles = defineCheck({
  ...vllmCheck,
  rule: leftoverWeights,
  what: 'the other files that vLLM reads',
  needs: { readsCheckpoint, files, strays, served, keysOf: vllmKeys },
  optional: { tensors },
  run({ checkpoint, files, strays, served, keysOf, tensors }) {
    const [first] = strays as [Shard];
    const isSafetensors = first.name.endsWith('.safetensors');
    const it = agree(strays.length, 'it', 'them');
    const why = isSafetensors ? 'with no index, vLLM reads every .safetensors file' : 'vLLM reads every .bin file';
    const problem = {
      subject: 'vllm files',
      stage: 'files',
      message: `${shardList(strays)} ${agree(strays.length, 'lies', 'lie')} beside the weights, and ${why}`,
      help: `delete ${it}, or move ${it} to a subfolder`,
      at: { file: first.path },
      items: namesOf(strays),
      explains: [{ about: 'spare-file' }, { about: 'stale-file' }],
    } satisfies Problem;
    const readable = strays.filter(({ header }) => header);
    const theirs = readable.length ? buildTensors(readable) : undefined;
    const last = namesOf(files.shards).map(inOrder).sort().at(-1) ?? '';
    const isSame = ({ oid }: Shard): boolean => oid !== undefined && files.shards.some((shard) => shard.oid === oid);
    const later = readable.filter((shard) => inOrder(shard.name) > last && !isSame(shard));
    const replaced = later.flatMap(({ header }) => header?.names.filter((name) => tensors?.byName.has(name)) ?? []);
    return inEachRelease('vllm', served, function* (model): Iterable<InRelease> {
      const keys = theirs && keysOf(model, theirs);
      const refused = namesIn(keys?.refused.map(({ stored }) => stored) ?? []);
      if (isSafetensors && checkpoint.format === 'torch') {
        const message = `${shardList(strays)} ${agree(strays.length, 'lies', 'lie')} beside the .bin weights, and vLLM takes safetensors first`;
        yield { ...problem, message, does: 'never reads the model’s weights', unproven: !refused.length };
      } else if (strays.some(({ cause }) => cause))
        yield { ...problem, does: 'fails on a file that holds no weights that it can read' };
      else if (refused.length) yield { ...problem, does: `stops at ${nameList(refused, 1)}`, unproven: !keys?.isSure };
      else if (replaced.length) {
        // A copy in another precision is the same model.
        const isVariant = later.every(({ name }) => /\.(b?fp?16|fp32)\b/.test(name));
        yield {
          ...problem,
          effect: 'loads-wrong',
          does: `overwrites ${count(replaced.length, 'tensor')} with the copies there`,
          unproven: isVariant,
        };
      } else if (!keys || readable.length < strays.length)
        yield { ...problem, does: 'fails on any tensor there that the model lacks', unproven: true };
    });
  },
});

export const shardsInSubfolder = defineCheck({
  ...vllmCheck,
  what: 'where the shards lie',
  needs: { readsCheckpoint, files },
  *run({ checkpoint, files }) {
    const nested = files.shards.filter(({ name, state }) => posix.normalize(name).includes('/') && state !== 'refused');
    if (!nested[0] || checkpoint.format !== 'safetensors') return;
    yield {
      subject: 'vllm subfolder',
      impacts: [fails('vllm', { before: '0.35', does: 'does not find that' })],
      message: `the index places ${shardList(nested)} in a subfolder`,
      help: 'put the shards beside the index and name them by file name alone',
      at: { shard: nested[0].name },
    };
  },
});

/** vLLM looks for them in subfolders too, and then reads only those at the top. */
const consolidatedFiles: Fact<string[] | undefined> = async ({ folder }) => {
  const found = folder.names.filter((name) => CONSOLIDATED.test(name));
  for (const inner of found.length ? [] : folder.folders.slice(0, MAX_FILES))
    found.push(
      ...(await folder.at(inner)).names.filter((name) => CONSOLIDATED.test(name)).map((name) => `${inner}/${name}`),
    );
  return found.length ? found : undefined;
};

export const mistralFormat = defineCheck({
  ...vllmCheck,
  rule: leftoverWeights,
  what: 'weights in Mistral’s format',
  needs: { files, found: consolidatedFiles, served },
  run({ checkpoint, files, found, served }) {
    const [name] = found as [string];
    const flags = '--load-format safetensors --config-format hf';
    const problem = {
      subject: 'vllm consolidated',
      stage: 'files',
      at: { file: joinPath(checkpoint.folder, name) },
    } as const;
    return inEachRelease('vllm', served, function* ({ architecture }) {
      if (name.includes('/')) {
        const message = `${name} makes vLLM look for Mistral's format, at the top of the folder`;
        return yield {
          ...problem,
          message,
          does: 'finds no weights',
          help: `rename or remove it, or serve with ${flags}`,
        };
      }
      const message = `vLLM reads ${nameList(found, 1)} and not the other weights`;
      const help = `unless both hold the same model, delete ${agree(found.length, 'it', 'them')} with any params.json, or serve with ${flags}`;
      if (!files.names.includes('params.json') && !/^(Mi[sxn]|Pixtral|Voxtral)/.test(architecture))
        return yield {
          ...problem,
          message: `${message}, with no params.json to describe it`,
          does: 'refuses its tensor names',
          help,
        };
      yield {
        ...problem,
        effect: 'some-uses',
        message: `${message}; after fine-tuning, that may still be the base model`,
        help,
      };
      yield { unread: 'vLLM reads them in the place of this checkpoint, by params.json', isUnlearnt: true };
    });
  },
});
