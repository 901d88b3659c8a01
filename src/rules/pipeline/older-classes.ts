import { classFeature } from '../../data/libraries.js';
import { type LoaderId, newestRelease, releasesWith, releasesWithout } from '../../data/releases.js';
import { defineFolderCheck, fails, type Problem, valueAt } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { modelConfig } from '../../facts/model-config.js';
import type { Part, Pipeline } from '../../facts/pipeline.js';
import { roleOf } from '../../facts/roles.js';
import { asString } from '../../formats/json/json.js';
import { withoutFlax } from '../../formats/pipeline.js';
import { shorten } from '../../util/words.js';
import { unsupportedByTarget } from '../config/rules.js';
import { requireAdvice } from '../older.js';
import { isNewer, partsCheck } from './part-kinds.js';

// The classes that some releases lack. One that none has may come from anywhere, and is left to other checks.

function lackOf(loader: LoaderId, feature: string, className: string) {
  const range = releasesWith(loader, feature);
  const lacking = range ? releasesWithout(loader, feature) : [];
  if (!range || !lacking.length) return undefined;
  return {
    // A pipeline whose class was dropped still loads through the class that replaced it, or in another runtime.
    impacts: lacking.map((without) =>
      fails(loader, { ...without, does: 'cannot load it', isAdvisory: Boolean(without.since) }),
    ),
    message: `${range.before ? (range.since ? 'some' : 'newer') : 'older'} releases have no class ${className}`,
    help: requireAdvice(loader, range),
  };
}

const lackInDiffusers = (className: string) => lackOf('diffusers', `class/${className}`, className);

/** Some releases have it without exporting it, so only the index can tell whether they find it. */
const isInternal = (className: string): boolean => Boolean(releasesWith('diffusers', `internal-model/${className}`));

/** A class that came after the data is in none of the releases before. */
const lackOfNewer = ({ className }: Part, { index = {} }: Pipeline) =>
  isNewer(index) && !releasesWith('diffusers', `class/${className}`)
    ? {
        impacts: [fails('diffusers', { before: newestRelease('diffusers'), does: 'cannot load it' })],
        message: `older releases have no class ${shorten(className, 60)}`,
        help: 'require the release of diffusers that saved it',
      }
    : undefined;

function lackOfPart(part: Part, pipeline: Pipeline) {
  const { library, className, kind, config, hasFolder } = part;
  if (library === 'transformers') {
    if (kind === 'model') return undefined;
    const lack = lackOf('transformers', classFeature(className), className);
    // diffusers maps some names that transformers has dropped, so only a class that came late counts.
    return lack?.impacts.every(({ since }) => !since) ? lack : undefined;
  }
  if (library !== 'diffusers' || kind === 'other') return undefined;
  // A model whose config names the class says so as a checkpoint of its own.
  const isOwnCheckpoint = kind === 'model' && hasFolder && config?._class_name === className && !isInternal(className);
  return lackOfNewer(part, pipeline) ?? (isOwnCheckpoint ? undefined : lackInDiffusers(className));
}

export const olderClasses = defineFolderCheck({
  ...partsCheck,
  rule: unsupportedByTarget,
  what: 'the pipeline’s parts',
  *run({ pipeline }): Iterable<Problem> {
    const { file, className = '', parts } = pipeline;
    const lack = lackInDiffusers(withoutFlax(className));
    if (lack) yield { ...lack, subject: '_class_name', unproven: pipeline.hasCode, at: valueAt(file, '_class_name') };
    for (const part of parts) {
      const ofPart = lackOfPart(part, pipeline);
      if (ofPart) yield { ...ofPart, subject: `${part.name} class`, at: valueAt(file, part.name, 1) };
    }
  },
});

const hasCode: Fact<boolean> = ({ folder }) => folder.names.some((name) => roleOf(name) === 'code');

export const olderModelClass = defineFolderCheck({
  rule: unsupportedByTarget,
  what: 'the fields of the config',
  impacts: [fails('diffusers')],
  appliesTo: ({ loader }) => loader === 'diffusers',
  needs: { config: modelConfig, hasCode },
  *run({ config, hasCode }) {
    const className = withoutFlax(asString(config.value._class_name) ?? '');
    const lack = isInternal(className) ? undefined : lackInDiffusers(className);
    // Models are often published with their code before diffusers has the class.
    if (lack) yield { ...lack, subject: '_class_name', unproven: hasCode, at: valueAt(config, '_class_name') };
  },
});
