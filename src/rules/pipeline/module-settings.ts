// The keys of a module's config are the arguments of its class.

import { featureNames, releasesWith } from '../../data/releases.js';
import { defineFolderCheck, fails, loadsWrong, type Problem, unsafeFix, valueAt } from '../../engine/check.js';
import type { EmbedderModule } from '../../facts/embedder.js';
import { objectIn } from '../../formats/json/json.js';
import { isOfScript } from '../../formats/pipeline.js';
import { nearest } from '../../util/nearest.js';
import { list, quoted, shorten, words } from '../../util/words.js';
import { renaming, typoFix } from '../edits.js';
import { embedderCheck, isNewerThanData, LOADER } from './embedder.js';

const POOLING_MODES = words('cls max mean mean_sqrt_len_tokens weightedmean lasttoken');
/** Before it, a mode may be in any case. */
const MINDS_CASE = '5.4';

/** Dense drops the keys that it does not know, and these two do not. */
function* keyProblems({ className, path, file: own, settings }: EmbedderModule, isNewer: boolean): Iterable<Problem> {
  const file = className === 'Pooling' ? own : className === 'Transformer' ? settings : undefined;
  const known = featureNames(LOADER, 'argument').flatMap((name) => name.split(`${className}.`).slice(1));
  const keys = Object.keys(objectIn(file) ?? {}).filter(
    (name) => !releasesWith(LOADER, `argument/${className}.${name}`),
  );
  const [key] = keys;
  if (!file || key === undefined) return;
  const meant = nearest(key, known);
  if (isNewer && !meant) return;
  yield {
    subject: `${path} keys`,
    items: keys,
    // Some published models are for a fork of the library, or for transformers alone.
    unproven: !meant,
    message: `${shorten(file.name, 80)} has ${quoted(key)}, which ${className} does not take, so loading fails with "unexpected keyword argument"`,
    help: meant ? `write "${meant}"` : 'delete the key, unless the model is for a fork of the library',
    fix: meant && !(meant in (objectIn(file) ?? {})) ? renaming(unsafeFix, file, [key], meant) : undefined,
    at: { file: file.path, key: [key] },
  };
}

function* valueProblems({ className, path, file, config }: EmbedderModule, isNewer: boolean): Iterable<Problem> {
  if (!file || !config) return;
  const { pooling_mode: modes, activation_function: activation } = config;
  const mode = [modes ?? []].flat().find((one) => typeof one === 'string' && !POOLING_MODES.includes(one));
  const meant = typeof mode === 'string' && nearest(mode, POOLING_MODES);
  if (className === 'Pooling' && typeof mode === 'string' && (meant || !isNewer)) {
    yield {
      subject: `${path} pooling_mode`,
      impacts: [fails(LOADER, mode.toLowerCase() === meant ? { since: MINDS_CASE } : {})],
      message: `pooling_mode has ${quoted(mode)}, which is no mode, so loading fails`,
      help: meant ? `write "${meant}"` : `write one of ${list(POOLING_MODES, POOLING_MODES.length)}`,
      fix: typoFix(file, ['pooling_mode', ...(Array.isArray(modes) ? [modes.indexOf(mode)] : [])], mode, POOLING_MODES),
      at: valueAt(file, 'pooling_mode'),
    };
  }
  if (
    className === 'Dense' &&
    typeof activation === 'string' &&
    (isOfScript(activation) || !activation.includes('.'))
  ) {
    yield {
      subject: `${path} activation_function`,
      impacts: [loadsWrong(LOADER)],
      // Tanh may be what it computed.
      unproven: true,
      message: `activation_function is ${quoted(activation)}, which cannot be imported, so loading fails or takes Tanh in its place`,
      help: 'name a class of torch in full, such as "torch.nn.modules.linear.Identity"',
      at: valueAt(file, 'activation_function'),
    };
  }
}

export const moduleSettings = defineFolderCheck({
  ...embedderCheck,
  what: 'the settings of the embedder’s modules',
  *run({ embedder }) {
    const isNewer = isNewerThanData(embedder);
    for (const module of [...embedder.modules, ...embedder.routed]) {
      yield* keyProblems(module, isNewer);
      yield* valueProblems(module, isNewer);
    }
  },
});
