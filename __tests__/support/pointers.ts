import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pointerText, TRACK_SAFETENSORS } from '../../scripts/checkpoints.js';
import { POINTER_BYTES, readPointer } from '../../src/formats/pointer.js';

const GENERATED = `# Kept up to date by the test support.\n${TRACK_SAFETENSORS}`;

/** Each file of a work tree that is not empty, and whether it is an LFS pointer. */
function* filesIn(root, folder = '') {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const [name, path] = [`${folder}/${entry.name}`, join(root, folder, entry.name)];
    if (entry.isDirectory() && entry.name !== '.git' && !existsSync(join(path, '.git'))) yield* filesIn(root, name);
    const size = entry.isFile() && statSync(path, { throwIfNoEntry: false })?.size;
    if (size) yield [name, size < POINTER_BYTES && readPointer(readFileSync(path, 'utf8'))?.system === 'Git LFS'];
  }
}

/**
 * Gives `filter=lfs` to just the pointers of a work tree, and says whether that changed `.gitattributes`.
 * It adds a line only for an exception, since a change to that file selects models.
 */
export function trackPointers(root, wasRemoved) {
  const path = join(root, '.gitattributes');
  const old = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  if (!existsSync(join(root, '.git')) || (old !== undefined && !old.startsWith(GENERATED))) return false;
  const files = [...filesIn(root)];
  if (!old && (!files.some(([, isPointer]) => isPointer) || wasRemoved())) return false;
  const stated = new Map([...(old ?? '').matchAll(/^(".*") (!?)filter/gm)].map(([, name, not]) => [name, !not]));
  const lines = files.flatMap(([name, isPointer]) => {
    const pattern = JSON.stringify(name.replace(/[\\*?[]|\p{Cc}/gu, '?'));
    const isTracked = stated.get(pattern) ?? name.endsWith('.safetensors');
    return isTracked === isPointer ? [] : `${pattern} ${isPointer ? 'filter=lfs' : '!filter'}\n`;
  });
  const added = (old ? '' : GENERATED) + lines.join('');
  if (added) appendFileSync(path, added);
  return added !== '';
}

export const OID = 'ab'.repeat(32);
export const POINTER = pointerText(OID, 1234);

const [VERSION, OID_LINE, SIZE] = POINTER.split('\n');
const extension = (key, value = `sha256:${OID}`) => `ext-${key} ${value}`;
const lines = (...all) => `${all.join('\n')}\n`;
const sized = (size) => lines(VERSION, OID_LINE, `size ${size}`);

// The end-to-end tests hold both lists against git-lfs.

export const ACCEPTED = [
  POINTER,
  POINTER.trim(),
  POINTER.replaceAll('\n', '\r\n'),
  POINTER.replaceAll('\n', '\n\n'),
  ` \t\n${POINTER}\u0085\u00a0`,
  POINTER.replace('git-lfs', 'hawser'),
  lines('version http://git-media.io/v/2', OID_LINE, SIZE),
  ...['+12', '0012', '0', '-0', '9223372036854775807'].map(sized),
  lines(extension('0-a'), VERSION, extension('1-b.c'), OID_LINE, extension('2-d'), SIZE),
  lines(VERSION, extension('0-a', 'junk'), extension('0-a'), OID_LINE, SIZE),
];

export const CONFLICTED = lines(
  VERSION,
  '<<<<<<< HEAD',
  OID_LINE,
  SIZE,
  '=======',
  OID_LINE,
  'size 9',
  '>>>>>>> topic',
);

export const REFUSED = [
  CONFLICTED,
  `\ufeff${POINTER}`,
  `${POINTER}\0`,
  POINTER + POINTER,
  POINTER.replaceAll('\n', '\r'),
  POINTER.replaceAll('\n', '\r\r\n'),
  POINTER.replaceAll('\n', ' \n'),
  POINTER.replace(OID, OID.toUpperCase()),
  POINTER.replace(OID, OID.slice(1)),
  lines(VERSION, SIZE, OID_LINE),
  lines(VERSION, OID_LINE),
  lines(VERSION, OID_LINE, OID_LINE, SIZE),
  lines(VERSION, ' ', OID_LINE, SIZE),
  lines(VERSION, 'name model', OID_LINE, SIZE),
  lines(VERSION, OID_LINE, SIZE, '# a note'),
  ...['-1', '1e3', '1_000', ' 12', '9223372036854775808'].map(sized),
  lines(VERSION, OID_LINE, SIZE, extension('0-a')),
  lines(VERSION, extension('0-a'), extension('0-b'), OID_LINE, SIZE),
  lines(VERSION, extension('10-a'), OID_LINE, SIZE),
  lines(VERSION, extension('0-a', 'junk'), OID_LINE, SIZE),
];
