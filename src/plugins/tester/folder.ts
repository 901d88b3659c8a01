import { roleOf } from '../../facts/roles.js';
import type { JsonObject } from '../../formats/json/json.js';
import { decode } from '../../formats/text.js';
import type { SparseFile } from '../../sources/memory.js';
import { sha256 } from '../../util/hash.js';
import { nameOf } from '../../util/paths.js';
import type { Edit, Folder } from './cases.js';

export type Files = Map<string, SparseFile>;

function fileOf(content: Folder[string]): SparseFile {
  if (ArrayBuffer.isView((content as SparseFile).head)) return content as SparseFile;
  const text = typeof content === 'string' || ArrayBuffer.isView(content) ? content : JSON.stringify(content, null, 2);
  const head = Buffer.from(text as string);
  return { head, size: head.length };
}

function editedText(text: string, edit: Extract<Edit, { op: 'set' | 'replace' }>): Folder[string] {
  if (edit.op === 'replace') {
    const replaced = text.replace(edit.text, edit.by);
    if (replaced === text) throw new Error(`replacing ${edit.text} changes nothing in ${edit.file}`);
    return replaced;
  }
  const whole = JSON.parse(text);
  let holder = whole;
  for (const step of edit.key.slice(0, -1)) holder = holder[step] ??= {};
  (holder as Record<string, unknown>)[String(edit.key.at(-1))] = edit.value;
  return whole as JsonObject;
}

export function filesOf(folder: Folder, edits: readonly Edit[] = []): Files {
  const files = new Map(Object.entries(folder).map(([path, content]) => [path, fileOf(content)]));
  for (const edit of edits) {
    const old = files.get(edit.file);
    files.delete(edit.file);
    if (edit.op === 'write') files.set(edit.file, fileOf(edit.content));
    else if (!old) throw new Error(`there is no ${edit.file} to edit`);
    else if (edit.op === 'rename') files.set(edit.to, old);
    else if (edit.op !== 'remove') files.set(edit.file, fileOf(editedText(decode(old.head), edit)));
  }
  return files;
}

const POINTER_START = 'version https://git-lfs.github.com/spec/v1\n';

/** The folder as a checkout without LFS objects has it. */
export const behindPointers = (files: Files): Files =>
  new Map(
    [...files].map(([path, file]) => {
      const isStored = roleOf(nameOf(path)) === 'weights' && file.size > 0;
      if (!isStored || decode(file.head.subarray(0, POINTER_START.length)) === POINTER_START) return [path, file];
      return [path, fileOf(`${POINTER_START}oid sha256:${sha256(file.head)}\nsize ${file.size}\n`)];
    }),
  );
