import type { Outcome } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import { comparisonOf } from '../../expect/compare.js';
import { hasForeignCode } from '../../expect/model-class.js';
import type { Checkpoint, Config } from '../../facts/checkpoint.js';
import { hasRemoteCode } from '../../formats/config.js';
import type { Form, Tensors } from '../../tensors/model.js';
import { moduleName, tensorNames } from '../../tensors/parameters.js';
import { declaredSchemes, hasFloatPayload, unpackAll } from '../../tensors/quant/members.js';
import type { Contradiction, Quantization } from '../../tensors/quant/types.js';
import { groupBy, unique } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { count, list, shapeText } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { excludedButPacked, unexcludedFloats, unexcludedHead } from './float-modules.js';
import { quantConfigMismatch } from './rules.js';
import { undecidedSkip, unknownFormSkip } from './skips.js';
import { misspelledOverrides, staleSettings } from './stale-settings.js';
import { refusedPatterns, unreadDeclaration } from './unread-config.js';

const labelsOf = (forms: readonly Form[]): string => list(unique(forms.map(([{ scheme }]) => scheme?.label ?? '')));

function* undeclared(
  forms: readonly Form[],
  config: Config,
  { loader }: Checkpoint,
  sidecar?: Quantization,
): Iterable<Problem> {
  const needy = forms.filter(([{ scheme }]) => !scheme?.isSelfDescribing);
  const hasCustomScheme = Object.keys(config.value).some(
    (name) => /quant/.test(name) && name !== 'quantization_config' && config.value[name],
  );
  // ModelOpt, msModelSlim and quanto have loaders of their own, which read the sidecar.
  if (!needy.length || loader === 'other' || hasCustomScheme || (sidecar && !/gptq|awq/.test(sidecar.method))) return;
  const packed = needy.flat();
  // Dequantizing can leave the scales behind. Only bitsandbytes packs values into floats.
  const isDequantized = needy.every(([first]) => hasFloatPayload(first) && first.scheme?.id !== 'bnb-4bit');
  if (isDequantized) {
    return yield {
      subject: 'undeclared',
      severity: 'warning',
      message: `${count(packed.length, 'module has', 'modules have')} float weights and quantization scales, but config.json has no quantization_config, so ${loader} leaves the scales out`,
      help: 'remove the scales if the weights were dequantized; otherwise restore the quantization_config',
      at: { file: config.path },
      tensors: tensorNames(packed),
    };
  }
  yield {
    subject: 'undeclared',
    severity: sidecar || hasForeignCode(config) ? 'warning' : undefined,
    message: `${count(packed.length, 'module is', 'modules are')} stored as ${labelsOf(needy)}, but config.json has no quantization_config, so ${loader} takes them for plain weights`,
    help: sidecar
      ? `copy ${nameOf(sidecar.file)} into it, as quantization_config`
      : 'restore the quantization_config that the quantizer wrote',
    at: { file: config.path },
    tensors: tensorNames(packed),
  };
}

function contradictionText(contradiction: Contradiction): string {
  if ('found' in contradiction) {
    const { code, said, found } = contradiction;
    const setting = code === 'bits' ? `${said} bits` : `group size ${said}`;
    return `the config says ${setting}, but the shapes give ${Math.round(found * 100) / 100}`;
  }
  const [payload, scale] = [contradiction.payload, contradiction.scale].map(
    ({ member, shape }) => `${member} ${shapeText(shape)}`,
  );
  if (!('said' in contradiction)) {
    return contradiction.code === 'pair'
      ? `${payload} and ${scale} do not fit each other`
      : `${payload} does not have ${contradiction.scale.shape[1]} columns, as scales has`;
  }
  const { bits, groupSize, blockSize = [] } = contradiction.said;
  const groups = bits ? `${bits} bits in groups of ${groupSize}` : `group size ${groupSize}`;
  const setting = contradiction.code === 'blocks' ? `blocks of ${shapeText(blockSize)}` : groups;
  return `the config says ${setting}, which ${payload} and ${scale} do not fit`;
}

function* contradictions(forms: readonly Form[], { file, key }: Quantization, config: Config): Iterable<Problem> {
  const wrong = forms
    .flatMap(unpackAll)
    .flatMap(({ actual: { contradiction }, parameters }) => (contradiction ? [{ parameters, contradiction }] : []));
  for (const [code, group] of groupBy(wrong, ({ contradiction }) => contradiction.code)) {
    const parameters = group.flatMap((alike) => alike.parameters);
    yield {
      subject: `shapes: ${code}`,
      severity: code === 'blocks' && hasRemoteCode(config) ? 'warning' : undefined,
      message: `${nameList(parameters.map(moduleName), 2)}: ${contradictionText(group[0].contradiction)}, so the weights cannot be unpacked`,
      help: 'restore the settings that the quantizer used, with an override for each module that differs',
      at: { file, key },
      tensors: tensorNames(parameters),
    };
  }
}

function overPlainWeights({ series }: Tensors, quantization: Quantization, config: Config): Outcome {
  const { file, key, method } = quantization;
  if (
    series.some(({ template }) =>
      /experts\.\D\w*[._](weight_)?(scales?|packed)|_quantizer\.|\.quantized_/.test(template),
    )
  )
    return unknownFormSkip(quantization);
  const isIgnored = quantization.followsTensors || file !== config.path;
  return {
    subject: 'plain',
    severity: isIgnored ? 'warning' : undefined,
    message: `${nameOf(file)} declares ${method} quantization, but no module has its packed weights or scales, so ${isIgnored ? 'a loader that goes by it' : 'the loader'} fails or computes garbage`,
    help: 'remove the quantization config if the weights were merged or converted; otherwise export again',
    at: { file, key },
  };
}

export const quantConfigMismatchCheck = legacyCheck({
  rule: quantConfigMismatch,
  needs: ['tensors', 'config'],
  asks: { comparison: comparisonOf },
  *check(facts) {
    const { tensors, config, checkpoint } = facts;
    const { quantization } = tensors;
    const forms = tensors.series.flatMap((series) => series.forms);
    const unread = unreadDeclaration(config, checkpoint, tensors);
    if (unread) yield unread;
    else if (quantization?.file !== config.path) yield* undeclared(forms, config, checkpoint, quantization);
    if (quantization && checkpoint.loader === 'transformers') yield* refusedPatterns(quantization);
    if (!quantization?.recipe.schemes.length) return;
    const { file, key, method, undecided } = quantization;
    if (undecided) yield undecidedSkip(undecided);
    if (!forms.length) {
      if (!quantization.allowsPlain) yield overPlainWeights(tensors, quantization, config);
      return;
    }
    const declared = declaredSchemes(quantization);
    const described = forms.filter(([{ scheme }]) => declared.includes(scheme?.id ?? ''));
    if (!described.length) {
      return yield {
        subject: 'scheme',
        message: `${nameOf(file)} declares ${method} quantization, but the tensors are ${labelsOf(forms)}, which that config does not describe`,
        help: 'restore the quantization config that was saved with these weights',
        at: { file, key },
        tensors: tensorNames(forms.flat()),
      };
    }
    const wrongShapes = [...contradictions(described, quantization, config)];
    yield* wrongShapes;
    // Where the shapes show it, a misspelt override is their cause and no second one.
    if (method === 'mlx' && !wrongShapes.length) yield* misspelledOverrides(described, quantization);
    yield* staleSettings(tensors, quantization);
    yield* unexcludedFloats(facts, tensors, quantization, facts.comparison);
    if (checkpoint.loader === 'transformers') yield* unexcludedHead(tensors, quantization, config, facts.comparison);
    yield* excludedButPacked(described, quantization, config);
  },
});
