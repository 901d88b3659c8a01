import { memberOf } from '../../data/entry.js';
import { typeFeature } from '../../data/libraries.js';
import { featureNames, releasesWith, supports } from '../../data/releases.js';
import { defineCheck, setKey, unsafeFix, valueAt } from '../../engine/check.js';
import { catalogueOf, classMeant, ownerOf } from '../../expect/model-class.js';
import { type Served, served } from '../../expect/vllm/served.js';
import { modelConfig } from '../../facts/model-config.js';
import type { Unread } from '../../facts/unread.js';
import { architectureOf, type Config, hasRemoteCode, typeOf } from '../../formats/config.js';
import { asObject } from '../../formats/json/json.js';
import { nearest } from '../../util/nearest.js';
import { isInRange } from '../../util/versions.js';
import { quoted } from '../../util/words.js';
import { type InRelease, inEachRelease } from '../each-release.js';
import { AFTER_TYPE } from '../older.js';
import { readsCheckpoint, vllmCheck } from './facts.js';

/** From this release, a name that nobody knows is served by transformers' class for the `model_type`. */
const FALLS_BACK_BY_TYPE = { since: '0.35' };

const UNKNOWN: Unread = {
  unread: 'the class is not in its registry, and whether its transformers backend serves it was not tried',
  isUnlearnt: true,
};

const placeOf = (config: Config) =>
  architectureOf(config) ? valueAt(config, 'architectures', 0) : { file: config.path };

function unservable({ architecture }: Served, config: Config): InRelease {
  const range = releasesWith('vllm', `architecture/${architecture}`);
  const other = [range?.since && `from ${range.since}`, range?.before && `before ${range.before}`]
    .filter(Boolean)
    .join(' and ');
  return {
    subject: 'vllm architecture',
    message: `vLLM has no implementation of ${architecture}, and its transformers backend cannot run it`,
    does: 'cannot serve it',
    help: other
      ? `serve it with a release of vLLM ${other}, and name that as the target`
      : 'serve it with transformers, or with a plugin of vLLM for this architecture',
    at: placeOf(config),
    explains: [{ about: 'target' }, { about: 'preprocessor' }],
  };
}

export const architecture = defineCheck({
  ...vllmCheck,
  what: 'the architecture in vLLM',
  needs: { readsCheckpoint, config: modelConfig, served, catalogue: catalogueOf },
  run({ config, served, catalogue }) {
    const entry = catalogue.entry(typeOf(config));
    const stateOf = (release: string) => ({
      model: served(release),
      isRemoved: supports('vllm', `removed/${served(release).architecture}`, release),
      fallsBack: isInRange(release, FALLS_BACK_BY_TYPE),
    });
    return inEachRelease('vllm', stateOf, function* ({ model, isRemoved, fallsBack }) {
      const { architecture: name, route } = model;
      if (route === 'native' || route === 'backend') return;
      const isOfTransformers = memberOf(entry?.classes, name) ?? ownerOf(name, catalogue);
      // The backend may take over a class that was removed, if transformers has it.
      if (route === 'removed' ? !isOfTransformers : route === 'unservable' && (isRemoved || !hasRemoteCode(config)))
        yield unservable(model, config);
      else if (!entry?.classes || isOfTransformers || fallsBack || hasRemoteCode(config)) yield UNKNOWN;
      else {
        const meant = classMeant(entry, name) ?? nearest(name, Object.keys(entry.classes));
        const title = `write ${meant ?? entry.auto?.AutoModelForCausalLM ?? 'the class of the source model'}`;
        yield {
          subject: 'vllm architecture',
          message: `architectures names ${quoted(name)}, which is a class of neither vLLM nor transformers`,
          does: 'says that the architecture is not supported',
          help: title,
          fix: meant ? unsafeFix(title, setKey(config, ['architectures', 0], meant)) : undefined,
          at: placeOf(config),
          explains: [{ about: 'target' }],
        };
      }
    });
  },
});

export const remoteCode = defineCheck({
  ...vllmCheck,
  what: 'whether vLLM needs the model’s code',
  needs: { config: modelConfig },
  run({ config }) {
    const hasConfigCode = Boolean(asObject(config.value.auto_map)?.AutoConfig);
    const type = typeOf(config);
    const knowsType = (release: string): boolean =>
      supports('vllm', `config/${type}`, release) ||
      featureNames('vllm', 'transformers', release).some((version) =>
        supports('transformers', typeFeature(type), version),
      );
    return inEachRelease(
      'vllm',
      (release) => ({ needsCode: hasConfigCode && !knowsType(release) }),
      function* ({ needsCode }) {
        if (!needsCode) return;
        yield {
          ...AFTER_TYPE,
          subject: 'vllm remote code',
          effect: 'some-uses',
          message: `only the model's own code reads a config of the type ${quoted(type)}`,
          does: 'does not start with default flags',
          help: 'serve it with --trust-remote-code',
          at: { file: config.path, key: ['auto_map'] },
        };
      },
    );
  },
});
