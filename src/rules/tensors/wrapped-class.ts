import { breaksSomeUses, defineCheck, safeFix, setKey } from '../../engine/check.js';
import { wrappedClass } from '../../expect/model-class.js';
import { architectureOf } from '../../formats/config.js';
import { shorten } from '../../util/words.js';
import { comparison, readConfig } from './facts.js';
import { misnamedTensors } from './rules.js';

export const wrappedClassName = defineCheck({
  rule: misnamedTensors,
  what: 'the class in architectures',
  impacts: [breaksSomeUses('own')],
  needs: { config: readConfig, comparison },
  *run({ config, comparison: { model } }) {
    const className = 'entry' in model && wrappedClass(model, config);
    if (!className) return;
    yield {
      subject: 'architectures',
      about: 'target',
      message: `architectures names ${shorten(architectureOf(config) ?? '', 80)}, a training wrapper around ${className}; the auto classes load it, but tools that go by that name may refuse it`,
      help: `set architectures to ["${className}"]`,
      fix: safeFix(`set architectures to ["${className}"]`, setKey(config, ['architectures'], [className])),
      at: { file: config.path, key: ['architectures'] },
    };
  },
});
