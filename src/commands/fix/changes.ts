import { decode } from '../../formats/text.js';
import { safetensors } from '../../formats/weights/safetensors.js';
import { isOnlyMoved, type Overlay, openOverlay } from '../../sources/overlay.js';
import type { Source } from '../../sources/source.js';

/** What becomes of one file, for a person to read. */
export interface FileChange {
  readonly path: string;
  /** Its path before, unless it is new. */
  readonly origin?: string;
  readonly text?: { readonly before: string; readonly after: string };
  /** Each old name with its new one. */
  readonly tensors?: readonly (readonly [string, string])[];
}

async function textAt(source: Source, path?: string): Promise<string> {
  const entry = path === undefined ? undefined : await source.open(path);
  return entry?.kind === 'file' ? decode(await entry.read(0, entry.size)) : '';
}

async function tensorsAt(source: Source, path: string): Promise<readonly string[]> {
  const entry = await source.open(path);
  return (entry.kind === 'file' && (await safetensors.readTable(entry)).header?.names) || [];
}

export async function fileChanges(source: Source, overlay: Overlay): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  for (const [path, file] of overlay) {
    if (!file) continue;
    const { origin, head, keptFrom } = file;
    if (isOnlyMoved(file)) changes.push({ path, origin });
    else if (keptFrom === undefined)
      changes.push({ path, origin, text: { before: await textAt(source, origin), after: decode(head) } });
    else {
      const [before, after] = [
        await tensorsAt(source, origin ?? path),
        await tensorsAt(openOverlay(source, overlay), path),
      ];
      const pairs = before.map((name, i) => [name, after[i] ?? name] as const);
      changes.push({ path, origin, tensors: pairs.filter(([from, to]) => from !== to) });
    }
  }
  return changes;
}
