import { maxBytesOf, roleOf } from '../facts/roles.js';
import { renameKeysIn, setIn, unsetIn } from '../formats/json/edit.js';
import { readJson } from '../formats/json/json.js';
import { POINTER_BYTES, pointerIn } from '../formats/pointer.js';
import { decode } from '../formats/text.js';
import { Refusal } from '../formats/weights/damage.js';
import { safetensors } from '../formats/weights/safetensors.js';
import { METADATA } from '../formats/weights/safetensors-json.js';
import { type NewFile, type Overlay, openOverlay } from '../sources/overlay.js';
import type { Content, Source } from '../sources/source.js';
import { CannotEdit } from '../util/errors.js';
import { folderOf, nameOf } from '../util/paths.js';
import type { FileEdit } from './fix.js';

const holdsWeights = (path = ''): boolean =>
  ['weights', 'otherWeights', 'externalData'].includes(roleOf(nameOf(path)) ?? '');

/** By the listing, since a disk that ignores case opens a file under any spelling. */
async function has(source: Source, path: string): Promise<boolean> {
  const { files, folders } = await source.list(folderOf(path));
  return [...files, ...folders].includes(nameOf(path));
}

async function contentOf(source: Source, path: string): Promise<Content | undefined> {
  if (!(await has(source, path))) return undefined;
  const entry = await source.open(path);
  if (entry.kind !== 'file') throw new CannotEdit(entry.kind === 'unreadable' ? entry.cause : 'is not a file');
  if (entry.size < POINTER_BYTES && (await pointerIn(entry))) throw new CannotEdit('is a pointer; fetch it first');
  return entry;
}

async function jsonTextOf(content: Content | undefined, path: string): Promise<string> {
  if (!content) return '{}\n';
  if (content.size > maxBytesOf(nameOf(path))) throw new CannotEdit('is too large');
  const bytes = await content.read(0, content.size);
  const { value, problems } = readJson(bytes);
  if (value === undefined) throw new CannotEdit(problems.at(-1)?.cause);
  return decode(bytes);
}

/** Offsets count from the end of the header, so the data stays as it is behind a header of any length. */
async function editedHeader(content: Content, edit: Extract<FileEdit, { op: 'rename-tensors' | 'set-metadata' }>) {
  const { damage } = await safetensors.readTable(content).catch((error: unknown) => {
    if (error instanceof Refusal) return { damage: error };
    throw error;
  });
  if (damage) throw new CannotEdit('is not a whole safetensors file');
  const length = Number(Buffer.from(await content.read(0, 8)).readBigUInt64LE());
  const old = decode(await content.read(8, length));
  const text =
    edit.op === 'set-metadata'
      ? setIn(old, [METADATA, edit.name], edit.value)
      : renameKeysIn(old, [], (name) => (name === METADATA ? name : edit.nameOf(name)));
  if (text === old) return undefined;
  const json = Buffer.from(text.trimEnd());
  // Blanks align the data, for loaders that map the file.
  const head = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, ' ');
  head.writeBigUInt64LE(BigInt(head.length - 8));
  json.copy(head, 8);
  return { head, replaces: 8 + length };
}

function editedJson(text: string, edit: Extract<FileEdit, { key: unknown }>): string {
  if (edit.op === 'rename-keys') return renameKeysIn(text, edit.key, edit.nameOf);
  return edit.op === 'set' && edit.value !== undefined ? setIn(text, edit.key, edit.value) : unsetIn(text, edit.key);
}

async function applyEdit(source: Source, overlay: Map<string, NewFile | null>, edit: FileEdit): Promise<void> {
  const { file } = edit;
  const current = openOverlay(source, overlay);
  const exists = await has(current, file);
  if ((!exists || edit.op === 'rename') && (await has(current, `${file}.dvc`))) throw new CannotEdit('is kept by DVC');
  const old: NewFile = overlay.get(file) ?? { head: new Uint8Array(), ...(exists && { origin: file, keptFrom: 0 }) };
  if (!exists && edit.op === 'unset') return;
  if (!exists && edit.op !== 'set' && edit.op !== 'write') throw new CannotEdit('does not exist');
  if (edit.op === 'rename') {
    if ((await current.open(file)).kind === 'folder') throw new CannotEdit('is a folder');
    if ((await has(current, edit.to)) || (await has(source, edit.to)))
      throw new CannotEdit(`would replace ${nameOf(edit.to)}`);
    overlay.set(file, null).set(edit.to, old);
    return;
  }
  const content = await contentOf(current, file);
  if (edit.op === 'rename-tensors' || edit.op === 'set-metadata') {
    const header = content && (await editedHeader(content, edit));
    if (header)
      overlay.set(file, {
        ...old,
        head: header.head,
        keptFrom: (old.keptFrom ?? 0) + header.replaces - old.head.length,
      });
    return;
  }
  if ([file, old.origin].some(holdsWeights)) throw new CannotEdit('holds weights');
  const text = edit.op === 'write' ? edit.text() : editedJson(await jsonTextOf(content, file), edit);
  const head = Buffer.from(text);
  const original = old.origin === file ? await source.open(file) : undefined;
  const isAsItWas =
    original?.kind === 'file' && original.size === head.length && head.equals(await original.read(0, head.length));
  if (isAsItWas) overlay.delete(file);
  else overlay.set(file, { origin: old.origin, head });
}

/** The overlay after some more edits, or why one of them cannot be made. */
export async function applyEdits(
  source: Source,
  overlay: Overlay,
  edits: readonly FileEdit[],
): Promise<Overlay | string> {
  const edited = new Map(overlay);
  for (const edit of edits) {
    try {
      await applyEdit(source, edited, edit);
    } catch (error) {
      if (error instanceof CannotEdit) return `${nameOf(edit.file)} ${error.message}`;
      throw error;
    }
  }
  return edited;
}
