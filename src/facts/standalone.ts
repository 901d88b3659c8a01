// Files that are a model by themselves, under any name: a LoRA, or a diffusion model for `from_single_file`.
import pMap from 'p-map';
import { LIMITS } from '../formats/limits.js';
import { decode } from '../formats/text.js';
import { MODEL_INDEX } from '../loaders/diffusers.js';
import type { Content, Source } from '../sources/source.js';
import { unlessUnreadable } from '../util/errors.js';
import { joinPath, nameOf } from '../util/paths.js';
import type { Standalone } from './checkpoint.js';
import { loaderOfStem, type Naming, readWeightName } from './file-names.js';
import { MODEL_CARD, roleOf } from './roles.js';
import { type FolderView, fromLock, openFiles, readWhole, viewOf } from './stored-files.js';

export const MLX_ADAPTER = 'adapters.safetensors';
export const DIFFUSERS_LORA = /^pytorch_lora_weights\.(safetensors|bin)$/;
/** mlx-lm leaves one of these every so many steps, and never opens them. */
export const MLX_SNAPSHOT = /^\d+_adapters\.safetensors$/;

/** Each is tried on a tensor's name in quotes, and so on the text of a header too, whole or cut. */
const SIGNS: readonly (readonly [Standalone, RegExp])[] = [
  [
    'diffusion',
    /"(model\.diffusion_model\.|first_stage_model\.|cond_stage_model\.|conditioner\.embedders\.)(?![^"]{0,200}lora)[^"]{1,200}\.weight"/,
  ],
  ['diffusion', /"((double|joint)_blocks\.\d+\.[\w.]{1,40}\.qkv|input_blocks\.0\.0)\.weight"/],
  ['mlx-adapter', /\.lora_[ab]"/],
  ['lora', /[._]lora(_(A|B|down|up)|\.(down|up))\.|"(lora_(unet|te\d?|transformer)|lycoris)_|\.(hada|lokr)_w1/],
  ['lora', /"ss_network_module"/],
];

const kindIn = (text: string): Standalone | undefined => SIGNS.find(([, sign]) => sign.test(text))?.[0];

/** What a file under a loader's own name really is. A whole model may hold adapters too, so all its names must agree. */
export function kindOfTensors(names: readonly string[]): Standalone | undefined {
  const kinds = names.map((name) => kindIn(`"${name}"`));
  if (names.some((name) => name.startsWith('model.diffusion_model.')) && kinds.includes('diffusion'))
    return 'diffusion';
  const isLora = names.every((name, i) => kinds[i] === 'lora' || name.endsWith('.alpha'));
  return isLora && kinds.includes('lora') ? 'lora' : undefined;
}

const FIRST_BYTES = 65_536;
/** A trainer's notes come before the tensors, and may fill megabytes. */
const MAX_SNIFFED_BYTES = 8_000_000;

/** `unknown`: it is no safetensors file, or ends before its header says anything. */
async function sniff({ size, read }: Content): Promise<Standalone | undefined> {
  const start = Buffer.from(await read(0, Math.min(size, FIRST_BYTES)));
  if (start.length < 9 || start[8] !== 0x7b) return 'unknown';
  const end = 8 + Number(start.readBigUInt64LE(0));
  const kind = kindIn(decode(start.subarray(8, Math.min(end, start.length))));
  if (kind) return kind;
  const last = Math.min(end, size, MAX_SNIFFED_BYTES);
  const later = last > start.length ? kindIn(decode(await read(8, last - 8))) : undefined;
  return later ?? (end > size ? 'unknown' : undefined);
}

async function kindsOf(folder: FolderView, names: readonly string[]): Promise<(Standalone | undefined)[]> {
  // A partial clone or an LFS server may not give a file that nobody asked for.
  const opened = (await openFiles(folder, names).catch(unlessUnreadable)) ?? [];
  const kindOf = async (_: string, i: number) => {
    const { header } = (opened[i] && (await fromLock(folder, opened[i], 'safetensors'))) ?? {};
    if (header) return kindIn(JSON.stringify([header.metadata, header.names]));
    const content = opened[i]?.content;
    return content ? sniff(content).catch((error) => unlessUnreadable(error) ?? ('unknown' as const)) : 'unknown';
  };
  return pMap(names, kindOf, { concurrency: 8 });
}

const LORA_WORD = /(?<![a-z])(loras?|lycoris|locon|loha|lokr)(?![a-z])/i;
const CARD_WORD = /^(library_name: *diffus|pipeline_tag: *\w+-to-(image|video)| *- *(\S*lora|stable-diffusion\S*) *$)/m;

/** Whether the head of the folder's model card says that it publishes a diffusion model or a LoRA. */
async function hasDiffusionCard(folder: FolderView): Promise<boolean> {
  const card = await readWhole(folder, MODEL_CARD, LIMITS.configBytes).catch(unlessUnreadable);
  const [before, head = ''] = decode(card?.bytes ?? new Uint8Array()).split(/^---\r?$/m, 2);
  return !before && CARD_WORD.test(head);
}

function kindByName(name: string): Standalone | undefined {
  if (name === MLX_ADAPTER) return 'mlx-adapter';
  return DIFFUSERS_LORA.test(name) ? 'lora' : undefined;
}

function hasOwnName(name: string): boolean {
  const naming = readWeightName(name);
  if (naming?.extension !== 'safetensors' || naming.total !== undefined || MLX_SNAPSHOT.test(name)) return false;
  // Beside a pipeline's manifest or with a version in it, `model.safetensors` is no loader's name.
  return loaderOfStem(naming.stem) === 'other' || naming.stem === 'model';
}

/**
 * A folder of cached latents has thousands of files. If none of the first few is a model, the rest are not opened.
 * @limit `.safetensors` files of other names that are opened in a folder, if none of them is a model.
 */
const SAMPLE = 8;

interface Found {
  readonly path: string;
  readonly naming?: Naming;
}

interface StandaloneRef extends Found {
  readonly folder: string;
  readonly form: 'single';
  readonly names: readonly string[];
  readonly standalone: Standalone;
  readonly leftUnread?: readonly string[];
}

interface Search {
  /** The other checkpoints of the folder. */
  readonly beside?: readonly Found[];
  /** Only these files are looked at, whatever lies beside them. */
  readonly only?: readonly string[];
  /** The search starts here and finds nothing else, so a file that cannot be read is taken for a model. */
  readonly isLastResort?: boolean;
}

/** Beside a model's config or index, another file is a shard, a sidecar or a misnamed copy. */
const mayHoldStandalone = (beside: readonly Found[]): boolean =>
  beside.every(({ path, naming }) => naming?.extension === 'gguf' || nameOf(path) === MODEL_INDEX);

/** The files of a folder that are models by themselves. Where its start cannot be read, a file needs another sign. */
export async function standaloneIn(
  source: Source,
  path: string,
  files: readonly string[],
  { beside = [], only, isLastResort }: Search = {},
): Promise<StandaloneRef[]> {
  const mayBeAny = mayHoldStandalone(beside);
  const candidates = (only ?? files).filter((name) => kindByName(name) || (mayBeAny && hasOwnName(name))).sort();
  if (!candidates.length) return [];
  const names = files.toSorted();
  // What is read here only chooses among the names in the folder.
  const folder = viewOf(source.unrestricted ?? source, path, { files: names, folders: [] });
  const kinds = new Map<string, Standalone>();

  async function add(batch: readonly string[]): Promise<void> {
    const sniffed = await kindsOf(folder, batch);
    const isTrusted =
      sniffed.includes('unknown') && (isLastResort || (!beside.length && (await hasDiffusionCard(folder))));
    batch.forEach((name, i) => {
      const kind = sniffed[i] === 'unknown' && LORA_WORD.test(joinPath(nameOf(path), name)) ? 'lora' : sniffed[i];
      if (kind && (kind !== 'unknown' || isTrusted)) kinds.set(name, kind);
    });
  }

  const unnamed = candidates.filter((name) => !kindByName(name));
  await add(unnamed.slice(0, SAMPLE));
  if (kinds.size || only) await add(unnamed.slice(SAMPLE));
  const found = candidates.flatMap((name): StandaloneRef | [] => {
    const standalone = kindByName(name) ?? kinds.get(name);
    if (!standalone) return [];
    return {
      path: joinPath(path, name),
      folder: path,
      form: 'single',
      naming: readWeightName(name),
      names,
      standalone,
    };
  });
  const [first, ...rest] = found;
  if (!first || beside.length || only) return found;
  const isLeft = (name: string) => roleOf(name) === 'weights' && !kindByName(name) && !kinds.has(name);
  return [{ ...first, leftUnread: names.filter((name) => isLeft(name) && !MLX_SNAPSHOT.test(name)) }, ...rest];
}
