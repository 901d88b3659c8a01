import { newestName, releasesWith } from '../../data/releases.js';
import {
  breaksSomeUses,
  defineFolderCheck,
  fails,
  type Outcome,
  type Problem,
  safeFix,
  setKey,
  valueAt,
} from '../../engine/check.js';
import { type Pipeline, pipelineFact } from '../../facts/pipeline.js';
import { asString } from '../../formats/json/json.js';
import { partEntries } from '../../formats/pipeline.js';
import { namesOf } from '../../util/collections.js';
import { mistypedFrom } from '../../util/nearest.js';
import { agree, list, quoted, shorten } from '../../util/words.js';
import { setTo } from '../edits.js';
import { jsonOutcomes } from '../small-files.js';
import { isNewer } from './part-kinds.js';
import { invalidPipeline } from './rules.js';

// What model_index.json says, against the classes of diffusers.

function* pipelineClassOutcomes({ file, index = {}, className = '', slots, library }: Pipeline): Iterable<Outcome> {
  const meant = mistypedFrom(className, library.pipelineClasses);
  if (!index._class_name || meant) {
    yield {
      subject: '_class_name',
      message: `_class_name is ${quoted(index._class_name)}, so DiffusionPipeline cannot tell which pipeline it is`,
      help: meant ? `write "${meant}"` : 'restore it from the source model',
      fix: meant ? setTo(safeFix, file, ['_class_name'], meant) : undefined,
      at: valueAt(file, '_class_name'),
    };
  } else if (!slots) {
    yield {
      what: `which parts ${quoted(index._class_name)} needs`,
      unread: `it is no pipeline of ${newestName('diffusers')}`,
      isUnlearnt: true,
    };
  }
}

/** A pipeline's own code, or a later release, may bring other classes. */
function* partClassProblems({ file, index = {}, slots, parts, library }: Pipeline): Iterable<Outcome> {
  const known = [...library.modelClasses, ...library.schedulerClasses];
  for (const { name, className, kind, library: source } of slots ? parts : []) {
    if (source !== 'diffusers' || kind === 'other' || releasesWith('diffusers', `class/${className}`)) continue;
    const meant = mistypedFrom(className, known);
    if (!meant && isNewer(index)) {
      yield {
        what: `the class ${quoted(className)}`,
        unread: `it is newer than ${newestName('diffusers')}`,
        isUnlearnt: true,
      };
      continue;
    }
    yield {
      subject: `${name} class`,
      unproven: !meant,
      message: `${name} is of the class ${quoted(className)}, which ${newestName('diffusers')} does not have, so loading fails`,
      help: meant ? `write "${meant}"` : 'correct the name, or say which build of diffusers the pipeline needs',
      fix: meant ? setTo(safeFix, file, [name, 1], meant) : undefined,
      at: valueAt(file, name, 1),
    };
  }
}

function* entryProblems({ file, index = {}, className, slots, unnamed }: Pipeline): Iterable<Problem> {
  const required = [...(slots ?? [])].filter(([, isRequired]) => isRequired).map(([name]) => name);
  if (unnamed.length) {
    const entries = unnamed.flatMap(({ name, entry }) => (entry ? `"${name}": ["${entry.join('", "')}"]` : []));
    const isThere = entries.length === unnamed.length;
    // A newer release may have given the part another name.
    const mayBeRenamed = isNewer(index) && partEntries(index).some(({ name }) => !slots?.has(name));
    yield {
      subject: 'unnamed',
      items: namesOf(unnamed),
      unproven: !isThere && mayBeRenamed,
      message: `${className} needs ${list(namesOf(unnamed))}, which model_index.json does not name, so loading fails`,
      help: isThere
        ? `add ${shorten(entries.join(', '), 300)}`
        : 'restore the folder and its entry from the source model',
      fix: isThere
        ? safeFix(
            `name ${list(namesOf(unnamed))} in model_index.json`,
            ...unnamed.map(({ name, entry }) => setKey(file, [name], entry)),
          )
        : undefined,
      at: valueAt(file, '_class_name'),
    };
  }
  const nulls = required.filter((name) => Array.isArray(index[name]) && index[name][0] === null);
  if (nulls[0] !== undefined) {
    yield {
      subject: 'null',
      items: nulls,
      impacts: [breaksSomeUses('diffusers')],
      message: `${className} needs ${list(nulls)}, which ${agree(nulls.length, 'is', 'are')} null, so loading fails unless the caller passes ${agree(nulls.length, 'it', 'them')} in`,
      help: 'save the pipeline with all its parts',
      at: valueAt(file, nulls[0]),
    };
  }
  for (const name of slots?.keys() ?? []) {
    const entry = index[name];
    const isPair = Array.isArray(entry) && (entry[0] === null || (entry.length === 2 && entry.every(asString)));
    if (entry === undefined || isPair) continue;
    yield {
      subject: name,
      message: `${name} is ${quoted(entry)}, not a library and a class, so loading fails`,
      help: 'write ["library", "Class"], or [null, null] for a part that is left out',
      at: valueAt(file, name),
    };
  }
}

export const modelIndex = defineFolderCheck({
  rule: invalidPipeline,
  what: 'the pipeline’s parts',
  impacts: [fails('diffusers')],
  needs: { pipeline: pipelineFact },
  *run({ checkpoint, pipeline }) {
    yield* jsonOutcomes(pipeline.file, checkpoint, 'the pipeline’s parts');
    if (!pipeline.index) return;
    yield* pipelineClassOutcomes(pipeline);
    yield* entryProblems(pipeline);
    yield* partClassProblems(pipeline);
  },
});
