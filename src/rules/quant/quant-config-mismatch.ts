import { groupBy, unique } from '../../base/collections.js';
import { nameOf } from '../../base/paths.js';
import { nameList } from '../../base/ranges.js';
import { count, list } from '../../base/words.js';
import { hasForeignCode } from '../../expect/family.js';
import type { Checkpoint, Config } from '../../folder/facts.js';
import { hasRemoteCode } from '../../formats/config.js';
import { asObject, asString } from '../../formats/json/json.js';
import { bare } from '../../quant/exclusions.js';
import { unmatchedSkip } from '../../quant/floats.js';
import { declaredSchemes, hasFloatPayload, unpack } from '../../quant/members.js';
import type { Quantization } from '../../quant/types.js';
import type { Form, Parameter, Tensors } from '../../tensors/model.js';
import { moduleName, tensorNames } from '../../tensors/parameters.js';
import { defineRule, type Outcome, type Problem } from '../rule.js';
import { excludedButPacked, unexcludedFloats } from './float-modules.js';

const labelsOf = (forms: readonly Form[]): string => list(unique(forms.map(([{ scheme }]) => scheme?.label ?? '')));

function* undeclared(
  forms: readonly Form[],
  config: Config,
  { loader }: Checkpoint,
  sidecar?: Quantization,
): Iterable<Problem> {
  const needy = forms.filter(([{ scheme }]) => !scheme?.isSelfDescribing);
  const isOwnScheme = Object.keys(config.value).some(
    (name) => /quant/.test(name) && name !== 'quantization_config' && config.value[name],
  );
  // ModelOpt, msModelSlim and quanto have loaders of their own, which read the sidecar.
  if (!needy.length || loader === 'other' || isOwnScheme || (sidecar && !/gptq|awq/.test(sidecar.method))) return;
  const packed = needy.flat();
  // Dequantising can leave the scales behind. Only bitsandbytes packs values into floats.
  const isDequantised = needy.every(([first]) => hasFloatPayload(first) && first.scheme?.id !== 'bnb-4bit');
  if (isDequantised) {
    return yield {
      subject: 'undeclared',
      severity: 'warning',
      message: `${count(packed.length, 'module has', 'modules have')} float weights and quantisation scales, but config.json has no quantization_config, so ${loader} leaves the scales out`,
      help: 'remove the scales if the weights were dequantised; otherwise restore the quantization_config',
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
      : 'restore the quantization_config that the quantiser wrote',
    at: { file: config.path },
    tensors: tensorNames(packed),
  };
}

function* contradictions(forms: readonly Form[], { file, key }: Quantization, config?: Config): Iterable<Problem> {
  const wrong: { parameter: Parameter; text: string }[] = [];
  for (const parameter of forms.flat()) {
    const text = unpack(parameter).contradiction;
    if (text) wrong.push({ parameter, text });
  }
  for (const [kind, own] of groupBy(wrong, ({ text }) => text.replace(/\[.*?\]|[\d.]+/g, ''))) {
    const parameters = own.map(({ parameter }) => parameter);
    yield {
      subject: kind,
      severity: config && hasRemoteCode(config) && kind.includes('blocks of') ? 'warning' : undefined,
      message: `${nameList(parameters.map(moduleName), 2)}: ${own[0].text}, so the weights cannot be unpacked`,
      help: 'restore the settings that the quantiser used, with an override for each module that differs',
      at: { file, key },
      tensors: tensorNames(parameters),
    };
  }
}

/** Settings that one loader goes by and another does not, or that only cost accuracy. */
function* staleSettings({ series }: Tensors, { file, key, method, settings }: Quantization): Iterable<Problem> {
  const members = unique(series.flatMap(({ forms }) => forms).flatMap(([first]) => Object.keys(first.members)));
  const stale = (field: string, message: string, help: string): Problem => ({
    subject: field,
    severity: 'warning',
    message: `${field} is ${message}`,
    help,
    at: { file, key: [...key, field] },
  });
  const type = asString(settings.bnb_4bit_quant_type);
  const stored = members.find((member) => member.includes('bitsandbytes__'))?.slice(-3);
  if (stored && (type === 'nf4' || type === 'fp4') && type !== stored) {
    const message = `${type}, but the weights are ${stored}; transformers 4.57 fails on that, and 5 loads it`;
    yield stale('bnb_4bit_quant_type', message, `set it to "${stored}"`);
  }
  if (settings.bnb_4bit_use_double_quant === false && members.includes('weight.nested_absmax')) {
    const message =
      'false, but the weights have nested scales; transformers 4.57 collects only the tensors that the config implies';
    yield stale('bnb_4bit_use_double_quant', message, 'set it to true');
  }
  const cache = method === 'compressed-tensors' ? asObject(settings.kv_cache_scheme) : undefined;
  const isCalibrated =
    members.includes('output_scale') ||
    series.some(({ key, parameters }) => /(k|kv)_scale$/.test(key) || parameters[0]?.members.output_scale);
  if (cache && !cache.dynamic && !isCalibrated) {
    const message = 'set, but no layer has k_scale or v_scale, so the cache is quantised without calibration';
    yield stale('kv_cache_scheme', message, 'export again, or remove kv_cache_scheme');
  }
}

/** MLX overrides that name a packed module, but in a spelling that MLX does not look up. */
function* misspelledOverrides(forms: readonly Form[], { file, key, settings }: Quantization): Iterable<Problem> {
  const keys = Object.keys(settings).filter((name) => asObject(settings[name]));
  const modules = new Set(keys.length ? forms.flat().map(moduleName) : []);
  const byBareName = new Map(
    [...modules].filter((name) => !Object.hasOwn(settings, name)).map((name) => [bare(name), name]),
  );
  const wrong = keys.filter((name) => !modules.has(name) && byBareName.has(bare(name)));
  const [first] = wrong;
  if (first === undefined) return;
  yield {
    subject: 'override names',
    severity: 'warning',
    message: `no module has the name of ${count(wrong.length, 'override')}: ${nameList(wrong, 2)}; MLX applies the default bits instead`,
    help: `use the names that the tensors have, such as ${byBareName.get(bare(first))}`,
    at: { file, key: [...key, first] },
  };
}

function overPlainWeights({ series }: Tensors, quantization: Quantization, config: Config): Outcome {
  const { file, key, method } = quantization;
  if (series.some(({ template }) => /experts\.\D\w*[._](weight_)?(scales?|packed)|_quantizer\./.test(template)))
    return { skipped: `quantised modules: shard-lint does not know how this form of "${method}" is stored` };
  const isIgnored = quantization.followsTensors || file !== config.path;
  return {
    subject: 'plain',
    severity: isIgnored ? 'warning' : undefined,
    message: `${nameOf(file)} declares ${method} quantisation, but no module has its packed weights or scales, so ${isIgnored ? 'a loader that goes by it' : 'the loader'} fails or computes garbage`,
    help: 'remove the quantisation config if the weights were merged or converted; otherwise export again',
    at: { file, key },
  };
}

export const quantConfigMismatch = defineRule({
  id: 'quant-config-mismatch',
  severity: 'error',
  needs: ['tensors', 'config'],
  stage: 'names',
  docs: {
    summary: 'The quantisation config and the tensors disagree.',
    why: 'The loader builds packed or plain modules from the config alone. Where the tensors are of the other kind, it fails or leaves them random.',
    reports: [
      'A config over plain weights, as left by a merge or a conversion; packed weights with no config, or of another scheme.',
      'Modules left in float while their like are packed and no entry excludes them; packed modules that an entry excludes.',
      'Bits, a group size or a block size that the shapes contradict.',
      'As warnings: the same in a tower or a multi-token-prediction layer; a config that only a sidecar file holds; a stale `bnb_4bit_quant_type` or `kv_cache_scheme`; MLX overrides under names that no module has.',
    ],
    allows: ['Mixed precision that the config declares.', 'A float head or router.', 'An entry that matches nothing.'],
  },
  *check(facts) {
    const { tensors, config, checkpoint } = facts;
    const { quantization } = tensors;
    const forms = tensors.series.flatMap((own) => own.forms);
    if (quantization?.file !== config.path) yield* undeclared(forms, config, checkpoint, quantization);
    if (!quantization?.recipe.schemes.length) return;
    const { file, key, method, unmatched } = quantization;
    if (unmatched) yield unmatchedSkip(unmatched);
    if (!forms.length) {
      if (!quantization.allowsPlain) yield overPlainWeights(tensors, quantization, config);
      return;
    }
    const declared = declaredSchemes(quantization);
    const described = forms.filter(([{ scheme }]) => declared.includes(scheme?.id ?? ''));
    if (!described.length) {
      return yield {
        subject: 'scheme',
        message: `${nameOf(file)} declares ${method} quantisation, but the tensors are ${labelsOf(forms)}, which that config does not describe`,
        help: 'restore the quantisation config that was saved with these weights',
        at: { file, key },
        tensors: tensorNames(forms.flat()),
      };
    }
    const wrongShapes = [...contradictions(described, quantization, config)];
    yield* wrongShapes;
    if (method === 'mlx' && !wrongShapes.length) yield* misspelledOverrides(described, quantization);
    yield* staleSettings(tensors, quantization);
    yield* unexcludedFloats(facts, tensors, quantization);
    yield* excludedButPacked(described, quantization, config);
  },
});
