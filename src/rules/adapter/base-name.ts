// Whatever loads an adapter without being handed a model follows base_model_name_or_path.
import {
  breaksSomeUses,
  defineFolderCheck,
  fails,
  type Problem,
  setKey,
  unsafeFix,
  valueAt,
} from '../../engine/check.js';
import { adapterConfig, adapterFact, foundBaseFact } from '../../facts/adapter.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { hasOwnClass, trainedClass } from '../../formats/adapter.js';
import { isRepository, snapshotAt } from '../../formats/hub-names.js';
import { MODULES } from '../../loaders/sentence-transformers.js';
import { isHubPath, nameOf } from '../../util/paths.js';
import { quoted } from '../../util/words.js';
import { invalidAdapter } from './rules.js';

const FIELD = 'base_model_name_or_path';
const ABSOLUTE = /^([/\\~]|[a-z]:[/\\])/i;

/** Why others will not find a base that is not in the adapter's tree. */
function whyLost(base: string, { folder, require }: Checkpoint): string | undefined {
  const plain = base.replace(/^\.\/|\/$/g, '');
  if ([plain, `hf://${plain}`].includes(folder)) return 'the adapter itself, so AutoPeftModel finds no model there';
  if (ABSOLUTE.test(base)) return 'a path of one machine, so AutoPeftModel fails on any other';
  const isPublished = isHubPath(folder) || require === 'weights';
  return isPublished && !isRepository(base)
    ? 'which is no Hub id, so AutoPeftModel fails wherever that folder is absent'
    : undefined;
}

export const baseName = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the name of the adapter’s base model',
  impacts: [breaksSomeUses('peft'), fails('sentence-transformers')],
  needs: { adapter: adapterFact, config: adapterConfig },
  optional: { found: foundBaseFact },
  *run({ checkpoint, adapter: { names, fullModel }, config, found }): Iterable<Problem> {
    const { base, task, path, value } = config;
    const isEmbedder = names.includes(MODULES);
    // AutoPeftModel cannot build a diffusion model or a class of the author's own, and a Trainer resumes without it.
    const isLoadedByName = isEmbedder || (!hasOwnClass(config) && (task || trainedClass(config)));
    if (!isLoadedByName || fullModel || /^checkpoint-\d+$/.test(nameOf(checkpoint.folder))) return;
    const at = FIELD in value ? valueAt(config, FIELD) : { file: path };
    const cached = snapshotAt(base ?? '');
    const help = cached
      ? `write ${quoted(cached.repository)}, and put ${quoted(cached.revision)} in revision`
      : 'write the Hub id of the model that it was trained on, such as "owner/name"';
    const said = `${FIELD} is ${quoted(value[FIELD])}`;
    if (!base) {
      const effect = isEmbedder
        ? 'loading fails'
        : 'AutoPeftModel fails, and it loads only onto a model that the caller builds';
      return yield { subject: FIELD, message: `${said}, so ${effect}`, help, at };
    }
    const why = found?.origin !== 'tree' && whyLost(base, checkpoint);
    const fix =
      cached &&
      unsafeFix(
        `name the base model ${quoted(cached.repository)}, with its revision`,
        setKey(config, [FIELD], cached.repository),
        setKey(config, ['revision'], cached.revision),
      );
    if (why) yield { subject: FIELD, unproven: true, message: `${said}, ${why}`, help, fix, at };
  },
});
