import { groupBy, sumOf } from '../../util/collections.js';
import { LIMITS } from '../limits.js';
import type { Damage } from '../weights/damage.js';
import type { Header, Layout } from '../weights/format.js';
import {
  checksumOf,
  escapeWord,
  impliedBytes,
  LOCK_VERSION,
  type LockEntry,
  REVISIONS,
  type Reader,
  type Recorded,
  valueText,
} from './lock.js';
import { abbreviated, foldNames } from './patterns.js';

// Trainers keep megabytes of notes in `__metadata__`, and torchao a key for each tensor.
const MAX_METADATA_KEYS = 32;
const MAX_METADATA_LENGTH = 200;
/** The keys that checks look for come first, each with the length that is kept of its value. */
const WANTED_METADATA = new Map([
  ['format', MAX_METADATA_LENGTH],
  ['lora_adapter_metadata', 1_000_000],
  ['ss_network_module', MAX_METADATA_LENGTH],
  ['tensor_names', MAX_METADATA_LENGTH],
]);

const field = (name: string, value: unknown): string => `${name} ${valueText(value)}`;

function metadataLines(metadata: Header['metadata']): string[] {
  if (!metadata) return [];
  const keys = Object.keys(metadata).sort();
  const others = keys.filter((key) => !WANTED_METADATA.has(key) && key.length <= MAX_METADATA_LENGTH);
  const kept = [...keys.filter((key) => WANTED_METADATA.has(key)), ...others].slice(0, MAX_METADATA_KEYS);
  const lines = kept.sort().map((key) => {
    const value = metadata[key] as string;
    return field('metadata', [key, value.length > (WANTED_METADATA.get(key) ?? MAX_METADATA_LENGTH) ? null : value]);
  });
  return lines.length && lines.length === keys.length ? lines : [...lines, field('metadata-keys', keys.length)];
}

const layoutText = ({ dtype, shape, bytes }: Layout): string =>
  `${escapeWord(dtype)} [${shape}]${bytes === impliedBytes(dtype, shape) ? '' : ` ${bytes}`}`;

function headerLines({ names, layouts, metadata, keys = new Map(), tensorBytes }: Header): string[] {
  const texts = new Map([...new Set(layouts)].map((layout) => [layout, layoutText(layout)]));
  const rows = [...groupBy(names.keys(), (i) => texts.get(layouts[i] as Layout))].flatMap(([layout, alike]) =>
    foldNames(alike.map((i) => names[i] as string)).map((pattern) => ({ pattern, layout })),
  );
  rows.sort((a, b) => (a.pattern < b.pattern ? -1 : 1));
  return [
    ...metadataLines(metadata),
    ...[...keys].map((pair) => field('key', pair)),
    ...(tensorBytes === sumOf(layouts, ({ bytes }) => bytes) ? [] : [field('tensor-bytes', tensorBytes)]),
    field('tensors', names.length),
    ...rows.map(({ pattern, layout }, i) => `  ${abbreviated(pattern, rows[i - 1]?.pattern)} ${layout}`),
  ];
}

/** Damage may quote any amount of its file. */
function clipped(damage: Damage): unknown {
  const clip = (value: unknown): unknown => {
    if (typeof value === 'string') return value.slice(0, LIMITS.nameLength);
    return Array.isArray(value) ? value.slice(0, LIMITS.rank).map(clip) : value;
  };
  return Object.fromEntries(Object.entries(damage).map(([key, value]) => [key, clip(value)]));
}

export function entryOf(
  file: Pick<LockEntry, 'name' | 'sha256' | 'size'>,
  reader: Reader,
  { header, damage, onnx }: Recorded,
): LockEntry {
  const revision = REVISIONS[reader];
  const lines = [
    `reader ${reader} ${revision}`,
    ...(damage ? [field('damage', clipped(damage))] : []),
    ...(header ? headerLines(header) : []),
    ...(onnx?.external.map((tensor) => field('external', tensor)) ?? []),
    ...(onnx?.unfinished ? [field('unfinished', true)] : []),
  ];
  return { ...file, reader, revision, body: lines.join('\n') };
}

export function lockText(entries: readonly LockEntry[]): string {
  const blocks = entries
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => {
      const { name, sha256, size, body } = entry;
      return `${field('file', name)}\nsha256 ${sha256}\ncheck ${checksumOf(entry)}\nsize ${size}\n${body}`;
    });
  const head = `# The headers of the weights in this folder. Do not edit: run \`shard-lint lock\`.\nversion ${LOCK_VERSION}`;
  return `${[head, ...blocks, 'end'].join('\n\n')}\n`;
}
