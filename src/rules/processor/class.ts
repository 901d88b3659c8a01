import { classFeature, inputsOf, isKnownClass, withoutFast } from '../../data/libraries.js';
import { featureNames, releasesWith } from '../../data/releases.js';
import { defineFolderCheck, fails, loadsWrong, type Problem, unsafeFix, valueAt } from '../../engine/check.js';
import { isNewerThanData } from '../../expect/model-class.js';
import { builtInConfig } from '../../facts/model-config.js';
import { type Preprocessor, type Processor, processor } from '../../facts/processor.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import type { Config } from '../../formats/config.js';
import { asString } from '../../formats/json/json.js';
import { nearest } from '../../util/nearest.js';
import { quoted } from '../../util/words.js';
import { setTo } from '../edits.js';
import { invalidProcessor } from './rules.js';

/** A place that names a class. */
interface Naming {
  readonly part: Preprocessor;
  readonly field: string;
  /** What the loader looks for. */
  readonly name: string;
}

function namingIn(part: Preprocessor | undefined, field: string): Naming | undefined {
  const name = asString(part?.value[field]);
  return part && name ? { part, field, name } : undefined;
}

function partNamings({ image, audio }: Processor, config: Config): Naming[] {
  const inputs = inputsOf(config.value.model_type);
  // An image model that was saved with a feature extractor gets the image processor of the same name.
  const older = inputs?.audio ? undefined : namingIn(image, 'feature_extractor_type');
  const ofImage =
    namingIn(image, 'image_processor_type') ??
    (older && { ...older, name: older.name.replace('FeatureExtractor', 'ImageProcessor') });
  return [inputs?.image && ofImage, inputs?.audio && namingIn(audio, 'feature_extractor_type')].flatMap(
    (one) => one || [],
  );
}

function wholeNaming({ main, image, audio }: Processor, { settingsFile, settings }: Tokenizer): Naming | undefined {
  const parts = [main, image, audio].filter((part) => !part?.key.length);
  return [...parts, { file: settingsFile, key: [], value: settings }]
    .map((part) => namingIn(part, 'processor_class'))
    .find(Boolean);
}

/** What is wrong with a name, if no release has it or the newest no longer does. */
function absence({ part, field, name }: Naming) {
  const stem = withoutFast(name).replace(/Pil$/, '');
  const since = releasesWith('transformers', classFeature(stem))?.before;
  if (isKnownClass(stem) && !since) return undefined;
  const meant = nearest(stem, featureNames('transformers', 'class'));
  const problem = {
    subject: field,
    message: since
      ? `the class ${stem} was withdrawn`
      : `no release of transformers has a class ${quoted(name)}, and there is no auto_map for it`,
    help: `${meant ? `write ${quoted(meant)}` : 'name the class that transformers saves for this model'}, or add auto_map and its code`,
    fix:
      meant && !since && part.value[field] === name
        ? setTo(unsafeFix, part.file, [...part.key, field], name.replace(stem, meant))
        : undefined,
    at: valueAt(part.file, ...part.key, field),
  } satisfies Problem;
  return { problem, since, isSlip: Boolean(since ?? meant) };
}

export const processorClass = defineFolderCheck({
  rule: invalidProcessor,
  what: 'the class of the processor',
  impacts: [fails('own')],
  needs: { processor, config: builtInConfig },
  optional: { tokenizer },
  *run({ processor, config, tokenizer }) {
    const { main, image, audio } = processor;
    const inputs = inputsOf(config.value.model_type);
    // A type that transformers lacks comes with a package, which registers its own classes.
    if (!(inputs?.image || inputs?.audio) || [config, main, image, audio].some((file) => file?.value.auto_map)) return;
    const unproven = isNewerThanData(config);
    for (const inPart of partNamings(processor, config).flatMap((naming) => absence(naming) ?? [])) {
      const impacts = [fails('transformers', { since: inPart.since, does: 'cannot load the processor' })];
      yield { ...inPart.problem, impacts, unproven };
    }
    const whole = tokenizer && !tokenizer.settings.auto_map && wholeNaming(processor, tokenizer);
    const inWhole = whole && absence(whole);
    if (inWhole) {
      const does = 'gives the bare tokenizer for AutoProcessor';
      const impacts = [loadsWrong('transformers', { since: inWhole.since, does })];
      // Packages such as ColPali's have a processor of their own for a model type of transformers.
      yield { ...inWhole.problem, impacts, unproven: unproven || !inWhole.isSlip };
    }
  },
});
