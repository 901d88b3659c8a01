import { ADAPTER_CONFIG } from '../loaders/peft.js';
import { getOrInsert, groupBy } from '../util/collections.js';

/** What the files of one checkpoint share: `model.fp16-00001-of-00002.safetensors` is model, fp16, safetensors. */
export interface Naming {
  readonly stem: string;
  readonly variant: string;
  readonly extension: string;
}

export interface WeightName extends Naming {
  readonly name: string;
  readonly number?: number;
  /** The N of "of N". */
  readonly total?: number;
}

// The variant follows "index", or in older diffusers comes before it.
const INDEX = /^(.+?)\.(safetensors|bin|ckpt|pdparams)(?:\.([^.]+))?\.index(?:\.([^.]+))?\.json$/;
const WEIGHTS = /^(.+?)(?:[-_](\d{1,9})-of-(\d{1,9})(\.[^.]+)?)?\.(safetensors|bin|ckpt|pdparams|gguf)$/;
const STANDARD_STEM = /^(model|pytorch_model|diffusion_pytorch_model|adapter_model)(?:\.safetensors)?(?:\.([^.]+))?$/;

export function readIndexName(name: string): Naming | undefined {
  // "._" files are macOS metadata.
  if (name.startsWith('.')) return undefined;
  if (name.endsWith('param_name_map.json')) return { stem: 'part', variant: '', extension: 'safetensors' };
  const [, stem, extension, early, late] = INDEX.exec(name) ?? [];
  // Datasets and search tools have a "data.bin.index.json" too.
  if (!stem || !extension || (extension === 'bin' && !stem.includes('model'))) return undefined;
  return { stem, variant: late ?? early ?? '', extension };
}

export function readWeightName(name: string): WeightName | undefined {
  const [, start, number, total, lateVariant, extension] = WEIGHTS.exec(name) ?? [];
  if (!start || !extension || start.startsWith('.')) return undefined;
  const [, stem = start, variant = lateVariant?.slice(1) ?? ''] = STANDARD_STEM.exec(start) ?? [];
  return { name, stem, variant, extension, ...(number && { number: Number(number), total: Number(total) }) };
}

export const weightsAmong = (names: readonly string[]): WeightName[] =>
  names.flatMap((name) => readWeightName(name) ?? []);

const namingKey = ({ stem, variant, extension }: Naming): string => `${stem}/${variant}/${extension}`;

export const sameNaming = (a: Naming, b: Naming): boolean => namingKey(a) === namingKey(b);

export const familyKey = (file: WeightName): string => `${namingKey(file)}/${file.total}`;

/** The numbered files, grouped by all but their number. */
export const shardFamilies = (weights: readonly WeightName[]): [WeightName, ...WeightName[]][] => [
  ...groupBy(
    weights.filter(({ total }) => total !== undefined),
    familyKey,
  ).values(),
];

/** The names that a numbered family lacks, up to `most`. One that starts at 0 may end at N - 1 or at N. */
export function absentMembers(family: readonly WeightName[], most = 10_000): string[] {
  const [first] = family;
  if (!first?.total) return [];
  const numbers = new Set(family.map(({ number }) => number));
  const start = numbers.has(0) ? 0 : 1;
  const absent = Array.from({ length: Math.min(first.total, most) }, (_, i) => start + i).filter(
    (n) => !numbers.has(n),
  );
  return absent.map((n) => first.name.replace(/\d+(?=-of-\d+[^-]*$)/, (old) => String(n).padStart(old.length, '0')));
}

export const indexNameFor = ({ stem, variant, extension }: Naming): string =>
  `${stem}.${extension}.index${variant && `.${variant}`}.json`;

export function loaderOfStem(stem: string): 'transformers' | 'diffusers' | 'peft' | 'other' {
  if (stem === 'model' || stem === 'pytorch_model') return 'transformers';
  if (stem === 'adapter_model' || stem === 'peft_model') return 'peft';
  return stem === 'diffusion_pytorch_model' ? 'diffusers' : 'other';
}

/** Mistral's own layout, adapters and optimiser state lie beside a `config.json` that is not theirs. */
export const usesConfig = (stem: string): boolean =>
  !/^(consolidated|optimizer|master_weights|adapter_model|peft_model)/.test(stem);

/** The config that goes with weights of this stem. */
export const configNameOf = (stem: string): string | undefined =>
  stem === 'adapter_model' ? ADAPTER_CONFIG : usesConfig(stem) ? 'config.json' : undefined;

/** A name as a careless copy or another file system might change it. */
export const looseName = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/\s|\(\d+\)(?=\.\w+$)/g, '');

/** The names in a folder, parsed once for all of its checkpoints. */
interface ParsedNames {
  readonly weights: readonly WeightName[];
  /** The weights that share a naming, in order. */
  namedLike(naming?: Naming): readonly WeightName[];
  /** Each name by its loose form. */
  readonly byLooseName: ReadonlyMap<string, string>;
}

const parsed = new WeakMap<readonly string[], ParsedNames>();

export const parsedNames = (names: readonly string[]): ParsedNames =>
  getOrInsert(parsed, names, () => {
    const weights = weightsAmong(names);
    const byNaming = groupBy(weights, namingKey);
    const byLooseName = new Map(names.map((name) => [looseName(name), name]));
    return { weights, byLooseName, namedLike: (naming) => (naming && byNaming.get(namingKey(naming))) ?? [] };
  });
