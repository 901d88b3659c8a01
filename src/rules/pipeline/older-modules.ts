import { releasesWith, releasesWithout } from '../../data/releases.js';
import { defineFolderCheck, type Fix, fails, type Outcome, type Problem, valueAt } from '../../engine/check.js';
import type { EmbedderModule } from '../../facts/embedder.js';
import { withoutDvc } from '../../facts/roles.js';
import { groupBy, unique } from '../../util/collections.js';
import { isLaterRelease, type Version, type VersionRange } from '../../util/versions.js';
import { list, quoted, shorten } from '../../util/words.js';
import { unsupportedByTarget } from '../config/rules.js';
import type { Advice } from '../edits.js';
import { requireAdvice } from '../older.js';
import { embedderCheck, LOADER } from './embedder.js';
import { argumentsOf, olderKeysFix, olderTypesFix } from './older-module-fixes.js';

/** Before it, a module reads only pytorch_model.bin. */
const READS_SAFETENSORS = '3.0';

const featureOf = ({ type }: EmbedderModule): string => `module/${type}`;

const adviceFor = (range: VersionRange, fix: Fix | undefined): Advice => ({
  help: `${requireAdvice(LOADER, range)}, or ${fix?.title ?? 'save the model with the release that must load it'}`,
  fix,
});

/** One problem for all the modules that the same releases lack. */
function* pathProblems(modules: readonly EmbedderModule[]): Iterable<Problem> {
  for (const alike of groupBy(modules, (module) =>
    JSON.stringify(releasesWithout(LOADER, featureOf(module))),
  ).values()) {
    const [first] = alike;
    const [range, lacking] = [releasesWith(LOADER, featureOf(first)), releasesWithout(LOADER, featureOf(first))];
    if (!range || !lacking.length) continue;
    const others = unique(alike.map(({ type }) => type)).length - 1;
    yield {
      subject: first.type,
      impacts: lacking.map((without) => fails(LOADER, { ...without, does: 'cannot load the model' })),
      message: `${range.before ? 'some' : 'older'} releases have no module ${first.type}${others ? `, nor ${others} more that it names` : ''}`,
      ...adviceFor(range, olderTypesFix(alike, modules)),
      at: valueAt(first.listedIn, ...first.keys.type),
    };
  }
}

/** What the releases that can import a module refuse in its files. `since` is the first of them. */
function* fileProblems(module: EmbedderModule, since: Version | undefined): Iterable<Problem> {
  const { path, className, names, needsWeights } = module;
  const isMet = (before: Version | undefined): before is Version =>
    Boolean(before && (!since || isLaterRelease(before, since)));
  const { file, given, within } = argumentsOf(module);
  for (const [before, [key, ...rest]] of groupBy(
    Object.keys(given),
    (key) => releasesWith(LOADER, `argument/${className}.${key}`)?.since,
  )) {
    if (!file || !isMet(before)) continue;
    yield {
      subject: `${path} ${key}`,
      impacts: [fails(LOADER, { since, before, does: 'cannot load the model' })],
      message: `${shorten(file.name, 80)} has ${list([key, ...rest])}, which ${className} does not take in older releases`,
      ...adviceFor({ since: before }, olderKeysFix(module, [key, ...rest])),
      at: { file: file.path, key: [...within, key] },
    };
  }
  const has = (wanted: string): boolean => names.some((name) => withoutDvc(name) === wanted);
  if (needsWeights && has('model.safetensors') && !has('pytorch_model.bin') && isMet(READS_SAFETENSORS)) {
    yield {
      subject: `${path} weights`,
      impacts: [fails(LOADER, { since, before: READS_SAFETENSORS, does: 'cannot load the model' })],
      message: `the ${className} module in ${shorten(path || '.', 60)}/ has its weights as safetensors, and older releases read only pytorch_model.bin`,
      help: `${requireAdvice(LOADER, { since: READS_SAFETENSORS })}, or save with safe_serialization=False`,
      at: valueAt(module.listedIn, ...module.keys.path),
    };
  }
}

export const olderModules = defineFolderCheck({
  ...embedderCheck,
  rule: unsupportedByTarget,
  what: 'the embedder’s modules',
  *run({ embedder }): Iterable<Outcome> {
    const modules = [...embedder.modules, ...embedder.routed];
    yield* pathProblems(modules);
    for (const module of modules) {
      const range = releasesWith(LOADER, featureOf(module));
      if (range) yield* fileProblems(module, range.since);
      // A module whose class is not known either has a skip already.
      else if (module.file)
        yield {
          what: `whether ${quoted(module.type)} can be imported`,
          unread: 'no probed release has it',
          isUnlearnt: true,
        };
    }
  },
});
