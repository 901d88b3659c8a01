import { posix } from 'node:path';
import { parse } from 'yaml';
import { asCount, asObject, asString, isObject, type JsonObject } from './json/json.js';

/** A file or folder that a DVC stage wrote, and that DVC keeps. */
export interface StageOutput {
  /** Relative to the folder of dvc.lock. */
  readonly path: string;
  readonly isFolder: boolean;
  readonly size?: number;
  /** How many files a folder has. */
  readonly fileCount?: number;
}

/** A file that DVC could not read declares nothing. */
function stagesIn(text: string): JsonObject {
  try {
    // The search for duplicate keys is quadratic.
    const top = asObject(parse(text, { logLevel: 'error', merge: true, uniqueKeys: false })) ?? {};
    // The lock files of DVC 1 have their stages at the top.
    return asObject(top.stages) ?? top;
  } catch {
    return {};
  }
}

const objectsIn = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);

/** The outputs that dvc.yaml leaves to git. */
const uncachedIn = (stage: JsonObject): string[] =>
  objectsIn(stage.outs)
    .flatMap((entry) => Object.entries(entry))
    .flatMap(([path, flags]) => (asObject(flags)?.cache === false ? posix.normalize(path) : []));

/** From dvc.lock, and the dvc.yaml beside it, which has each stage's working directory. */
export function readStageOutputs(lock: string, pipeline: string): StageOutput[] {
  const declared = stagesIn(pipeline);
  return Object.entries(stagesIn(lock)).flatMap(([name, locked]) => {
    // The stages of a `foreach` or a `matrix` are locked as name@item.
    const group = asObject(declared[name.replace(/@.*/s, '')]) ?? {};
    const stage = asObject(group.do) ?? group;
    const uncached = new Set(uncachedIn(stage));
    return objectsIn(asObject(locked)?.outs).flatMap((output): StageOutput[] => {
      const given = asString(output.path);
      if (!given || uncached.has(posix.normalize(given))) return [];
      const path = posix.join(asString(stage.wdir) ?? '.', given);
      // With cloud versioning, a folder lists its files.
      if (Array.isArray(output.files)) {
        return objectsIn(output.files).map(({ relpath, size }) => ({
          path: posix.join(path, asString(relpath) ?? ''),
          isFolder: false,
          size: asCount(size),
        }));
      }
      const isFolder = 'nfiles' in output || Boolean(asString(output.md5)?.endsWith('.dir'));
      return [{ path, isFolder, size: asCount(output.size), fileCount: asCount(output.nfiles) }];
    });
  });
}
