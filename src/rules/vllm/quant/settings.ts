import { featureNames, probedReleases, supports } from '../../../data/releases.js';
import { breaksSomeUses, defineCheck, fails, type Problem, safeFix, setKey } from '../../../engine/check.js';
import { usualSpelling } from '../../../tensors/quant/methods/index.js';
import type { Version } from '../../../util/versions.js';
import { quoted } from '../../../util/words.js';
import { releasesWhere } from '../../each-release.js';
import { advised } from '../../edits.js';
import { readsCheckpoint, vllmCheck } from '../facts.js';
import { type Declared, declared } from './declared.js';
import { methodOf } from './methods/index.js';

/** A method that is checked here is one that every release has, under that name or another. */
export const knowsMethod = (quantization: Declared, release: Version): boolean =>
  methodOf(quantization) !== undefined || supports('vllm', `quantization/${quantization.name}`, release);

const DEPRECATED = ['fbgemm_fp8', 'fp_quant'];

function* methodProblems(quantization: Declared): Iterable<Problem> {
  const { name, file, key, settings } = quantization;
  const at = { file, key: [...key, 'quant_method'], on: 'value' } as const;
  const message = `quant_method is ${quoted(settings.quant_method)}`;
  const isLearnt = (release: Version): boolean => featureNames('vllm', 'quantization', release).length > 0;
  const unknownIn = releasesWhere('vllm', (release) => isLearnt(release) && !knowsMethod(quantization, release));
  const meant = usualSpelling(name);
  if (unknownIn.length) {
    yield {
      subject: 'vllm method',
      impacts: unknownIn.map((range) => fails('vllm', { ...range, does: 'stops with "Unknown quantization method"' })),
      message,
      ...(probedReleases('vllm').every((release) => knowsMethod({ ...quantization, name: meant }, release))
        ? advised(safeFix(`write "${meant}"`, setKey({ path: file }, at.key, meant)))
        : {
            help: 'quantize the float model again, to compressed-tensors, FP8, AWQ or GPTQ, unless a plugin of yours adds this method',
          }),
      at,
    };
  }
  const deprecatedIn = releasesWhere(
    'vllm',
    (release) => DEPRECATED.includes(name) && knowsMethod(quantization, release),
  );
  if (deprecatedIn.length) {
    const impacts = deprecatedIn.map((range) => breaksSomeUses('vllm', { ...range, does: 'refuses it as deprecated' }));
    yield {
      subject: 'vllm deprecated method',
      impacts,
      message,
      help: 'serve it with --allow-deprecated-quantization',
      at,
    };
  }
}

/** Methods and settings that vLLM refuses before it looks at a tensor. */
export const quantizationSettings = defineCheck({
  ...vllmCheck,
  what: 'the quantization method in vLLM',
  needs: { readsCheckpoint, declared },
  *run({ declared: quantization }) {
    yield* methodProblems(quantization);
    const { file, key: path, settings } = quantization;
    for (const { key, message, help, rightValue, ...range } of methodOf(quantization)?.refusals?.(quantization) ?? []) {
      yield {
        subject: `vllm quantization ${key[0]}`,
        impacts: [fails('vllm', { ...range, does: 'refuses it' })],
        stage: 'files',
        explains: [{ about: 'quantization' }],
        message,
        help,
        fix:
          rightValue === undefined
            ? undefined
            : safeFix(
                `set ${key.join('.')} to ${quoted(rightValue)}`,
                setKey({ path: file }, [...path, ...key], rightValue),
              ),
        at: { file, key: Object.hasOwn(settings, key[0] ?? '') ? [...path, ...key] : path },
      };
    }
  },
});
