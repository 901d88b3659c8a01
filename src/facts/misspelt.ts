import { posix } from 'node:path';
import { joinPath, nameOf } from '../util/paths.js';
import { absentConfig } from './absence.js';
import type { Fact } from './context.js';
import { embedderFact, isTransformer } from './embedder.js';
import { loaderOfStem, looseName, readIndexName, readWeightName } from './file-names.js';
import { pipelineFact } from './pipeline.js';
import { CONFIG_ROLES, roleOf } from './roles.js';

/** A file whose name is nearly one that a loader looks for. */
export interface MisspeltFile {
  /** Relative to the checkpoint's folder, as `wanted` is. */
  readonly name: string;
  readonly path: string;
  readonly wanted: string;
  /** Loading starts from it. */
  readonly isNeeded: boolean;
}

/** Other vocabularies and templates may be called anything. */
const USUAL_NAME =
  /^((tokenizer|vocab|tekken)\.json|(merges|vocab)\.txt|(tokenizer|spiece|spm|sentencepiece(\.bpe)?)\.model|(source|target)\.spm|chat_template\.(jinja|json))$/;

function isLookedFor(name: string): boolean {
  const naming = readIndexName(name) ?? readWeightName(name);
  // A variant is spelt as its user asks for it, and a shard as its index does.
  if (naming) return loaderOfStem(naming.stem) !== 'other' && !naming.variant && !/-of-|\.gguf$/.test(name);
  return USUAL_NAME.test(name) || CONFIG_ROLES.includes(roleOf(name));
}

/** A browser adds "(1)" and ".txt". Weights under such a name are told of by missing-shard. */
function meantBy(name: string): string {
  if (roleOf(name.toLowerCase()) === 'weights') return name.toLowerCase();
  return looseName(name.replace(/(?<=\.(json|jinja))\.txt$/, '')).replace(/-(?=config\.json$)/, '_');
}

const misspeltAmong = (names: readonly string[]): string[] =>
  names.filter((name) => {
    const meant = meantBy(name);
    return meant !== name && isLookedFor(meant) && !names.includes(meant);
  });

/** In a checkpoint's folder, and in those of its parts that hold no checkpoint of their own. */
export const misspeltFiles: Fact<MisspeltFile[]> = async ({ folder, ref, facts, ask }) => {
  const parts = (await ask(pipelineFact))?.parts.filter(({ hasFolder, kind }) => hasFolder && kind !== 'model') ?? [];
  const modules = (await ask(embedderFact))?.modules.filter((one) => !isTransformer(one) && !one.needsWeights) ?? [];
  // Weights that are listed load under any name, and missing-shard names those of a folder that has no others.
  const isCovered = (name: string): boolean =>
    facts.files.shards.some((shard) => shard.name === name) ||
    (facts.checkpoint.format === 'none' &&
      facts.checkpoint.loader !== 'other' &&
      roleOf(name.toLowerCase()) === 'weights');
  const config = (await ask(absentConfig))?.name;
  const hasSingleFile = folder.names.some((name) => /^(model\.safetensors|pytorch_model\.bin)$/.test(name));
  const start = ref.isWeightless || (facts.config && !hasSingleFile) ? nameOf(ref.path) : undefined;
  const places = [
    { path: '.', names: folder.names },
    ...parts.map(({ name, names }) => ({ path: name, names })),
    ...modules,
  ];
  const found = new Map<string, MisspeltFile>();
  for (const place of places) {
    for (const file of misspeltAmong(place.names)) {
      const [name, wanted] = [posix.join(place.path, file), posix.join(place.path, meantBy(file))];
      const isNeeded = wanted === config || name === start;
      if (!isCovered(name)) found.set(name, { name, path: joinPath(folder.path, name), wanted, isNeeded });
    }
  }
  return [...found.values()];
};
