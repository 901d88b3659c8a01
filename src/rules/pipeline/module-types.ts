// The loader imports each module by its `type`: from the library, from a file in the folder, or from a package.

import { featureNames, releasesWith } from '../../data/releases.js';
import { defineFolderCheck, type Problem, unsafeFix, valueAt } from '../../engine/check.js';
import type { Embedder, EmbedderModule } from '../../facts/embedder.js';
import { isOfScript } from '../../formats/pipeline.js';
import { maxBy, unique } from '../../util/collections.js';
import { nearest } from '../../util/nearest.js';
import { quoted } from '../../util/words.js';
import { setTo } from '../edits.js';
import { embedderCheck, isNewerThanData, LOADER } from './embedder.js';

const lastOf = (path: string): string => path.slice(path.lastIndexOf('.') + 1);

/** The packages whose every module was probed. */
const PROBED = /^sentence_transformers\.(\w+\.)?(models|modules)\./;

/** The library's class that a type may stand for, by its own last part or else by the module's folder. */
function meantType({ type, path }: EmbedderModule): string | undefined {
  const types = featureNames(LOADER, 'module');
  const classes = unique(types.map(lastOf));
  const byFolder = path ? /\d+_(\w+)$/.exec(path)?.[1] : 'Transformer';
  const name = nearest(lastOf(type), classes) ?? (type === '__main__' ? byFolder : undefined);
  // The shortest path is the oldest, which every release has.
  return maxBy(
    types.filter((known) => lastOf(known) === name),
    (known) => -known.length,
  );
}

function causeOf(module: EmbedderModule, embedder: Embedder, meant?: string): string | undefined {
  const { type, className } = module;
  if (isOfScript(type)) return 'which only the script that saved the model defines';
  if (!type.includes('.')) return 'not a dotted path to a class';
  if (/^sentence-?transformers?\.|^sentence_transformer\./i.test(type))
    return 'but the package is sentence_transformers';
  if (!className || releasesWith(LOADER, `module/${type}`)) return undefined;
  const isTypo = meant && lastOf(meant) !== className;
  if (isNewerThanData(embedder) && !isTypo) return undefined;
  const isAtTop = meant && type.split('.').length === 2;
  return PROBED.test(type) || isAtTop ? 'which sentence-transformers does not have' : undefined;
}

export const moduleTypes = defineFolderCheck({
  ...embedderCheck,
  what: 'the types of the embedder’s modules',
  *run({ embedder }): Iterable<Problem> {
    const modules = [...embedder.modules, ...embedder.routed];
    for (const module of modules.filter(({ type }, i) => modules.findIndex((other) => other.type === type) === i)) {
      const meant = meantType(module);
      const cause = causeOf(module, embedder, meant);
      if (!cause) continue;
      const own =
        'put the class in a Python file beside modules.json, write "file.Class", and load with trust_remote_code=True';
      yield {
        subject: `type ${module.type}`,
        message: `a module has the type ${quoted(module.type)}, ${cause}, so it cannot be imported and loading fails`,
        help: meant ? `write "${meant}"; or, for a class of your own, ${own}` : own,
        fix: meant ? setTo(unsafeFix, module.listedIn, module.keys.type, meant) : undefined,
        at: valueAt(module.listedIn, ...module.keys.type),
      };
    }
  },
});
