import { releasesIgnoring } from '../../data/diffusers-arguments.js';
import { defineFolderCheck, fails, loadsWrong, type Problem } from '../../engine/check.js';
import { modelConfig } from '../../facts/model-config.js';
import { indexedPipeline } from '../../facts/pipeline.js';
import { asString, asStrings, type JsonObject } from '../../formats/json/json.js';
import { withoutFlax } from '../../formats/pipeline.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { agree, list, quoted, shorten } from '../../util/words.js';
import { olderCheckOf, requireAdvice } from '../older.js';
import { CHANGES_SHAPES, changesNothing, ONLY_SOME_USES } from './argument-effects.js';

// diffusers drops the keys that a constructor does not take, with a line in the log, and builds what the rest describe.

/** A part that is left out is [null, null]. */
const givenValue = (value: unknown): unknown => (Array.isArray(value) && value[0] === null ? null : value);

function* ignoredProblems(className: string, path: string, config: JsonObject, part?: string): Iterable<Problem> {
  const unread = asStrings(config._use_default_values);
  const ignored = Object.keys(config).flatMap((name) =>
    releasesIgnoring(className, name).flatMap(({ since, before, default: usual }) => {
      const isUsual = JSON.stringify(givenValue(config[name])) === JSON.stringify(usual ?? null);
      return isUsual || unread.includes(name) || changesNothing(className, name, config) ? [] : { name, since, before };
    }),
  );
  for (const alike of groupBy(ignored, ({ since, before }) => `${since} ${before}`).values()) {
    const [{ name, since, before }] = alike;
    const names = namesOf(alike);
    const them = agree(names.length, 'it', 'them');
    const impact = names.some((each) => CHANGES_SHAPES.includes(each))
      ? fails('diffusers', { since, before, does: `ignores ${them} and fails on the shapes of the weights` })
      : loadsWrong('diffusers', { since, before, does: `ignores ${them} and computes something else` });
    const stated = list(names.map((each) => `${each} is ${quoted(config[each])}`));
    yield {
      subject: part ? `${part} ${name}` : name,
      items: names,
      impacts: [names.every((each) => ONLY_SOME_USES.includes(each)) ? { ...impact, effect: 'some-uses' } : impact],
      message: `${part ? `in ${shorten(part, 60)}, ` : ''}${stated}, which ${className} does not take in older releases`,
      help: requireAdvice('diffusers', { since: before }),
      at: { file: path, key: [name] },
    };
  }
}

export const olderModelArguments = defineFolderCheck({
  ...olderCheckOf('diffusers'),
  what: 'the fields of the config',
  appliesTo: ({ loader }) => loader === 'diffusers',
  needs: { config: modelConfig },
  run: ({ config: { path, value } }) => ignoredProblems(withoutFlax(asString(value._class_name) ?? ''), path, value),
});

export const olderArguments = defineFolderCheck({
  ...olderCheckOf('diffusers'),
  what: 'the pipeline’s parts',
  needs: { pipeline: indexedPipeline },
  *run({ pipeline: { file, index = {}, className = '', parts } }) {
    yield* ignoredProblems(withoutFlax(className), file.path, index);
    // A scheduler is built as the class that the index names, whichever saved its config.
    for (const { kind, library, name, className, file, config } of parts) {
      if (kind === 'scheduler' && library === 'diffusers' && file && config)
        yield* ignoredProblems(className, file.path, config, name);
    }
  },
});
