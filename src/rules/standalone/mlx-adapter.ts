import { defineCheck, fails, type Problem, valueAt } from '../../engine/check.js';
import type { JsonFile } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { MLX_ADAPTER } from '../../facts/standalone.js';
import { needsHeaders } from '../../facts/weight-files.js';
import { asCount, asObject, asStrings, type JsonObject, objectIn } from '../../formats/json/json.js';
import { type LoraModule, ranksOf, tensorsIn } from '../../formats/lora-names.js';
import { ADAPTER_CONFIG } from '../../loaders/peft.js';
import { unique } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { list, quoted } from '../../util/words.js';
import { invalidAdapter } from '../adapter/rules.js';
import { jsonOutcomes } from '../small-files.js';
import { loraModules, modulesText } from './facts.js';

const RESTORE = `restore the ${ADAPTER_CONFIG} of the run that saved the weights`;
const REFUSES = 'so mlx-lm refuses the adapter';
const IN_LAYER = /^.*?\.(?:layers|h|blocks)\.(\d+)\.(.+)$/;

function* absentFields(file: JsonFile, config: JsonObject): Iterable<Problem> {
  const parameters = asObject(config.lora_parameters);
  const absent = [
    ...(Number.isInteger(config.num_layers) ? [] : ['num_layers']),
    ...(parameters
      ? ['rank', 'scale', 'dropout'].flatMap((key) =>
          typeof parameters[key] === 'number' ? [] : `lora_parameters.${key}`,
        )
      : ['lora_parameters']),
  ];
  if (!absent.length) return;
  const isOld = absent.includes('num_layers') && 'lora_layers' in config;
  yield {
    subject: 'fields',
    message: `${ADAPTER_CONFIG} has no usable ${list(absent)}, ${REFUSES}`,
    help: isOld ? 'rename lora_layers to num_layers' : RESTORE,
    at: { file: file.path },
  };
}

function* mismatches(file: JsonFile, config: JsonObject, modules: readonly LoraModule[]): Iterable<Problem> {
  const parameters = asObject(config.lora_parameters) ?? {};
  const adapted = modules.filter(({ down }) => down);
  const rank = asCount(parameters.rank);
  const wrong = adapted.filter((module) => {
    const { down, up } = ranksOf(module);
    return rank && down === up && down && down !== rank;
  });
  const [first] = wrong.map(ranksOf);
  if (first)
    yield {
      subject: 'lora_parameters.rank',
      message: `rank is ${rank}, but it is ${first.down} in ${modulesText(wrong)}, ${REFUSES}`,
      help: `${RESTORE}, or set rank to ${first.down}`,
      at: valueAt(file, 'lora_parameters', 'rank'),
      tensors: tensorsIn(wrong),
    };
  // A key is a module's path within a layer, or within the whole model.
  const keys = Array.isArray(parameters.keys) ? new Set(asStrings(parameters.keys)) : undefined;
  const inLayers = adapted.filter(({ name }) => IN_LAYER.test(name) && !keys?.has(name));
  const layers = unique(inLayers.map(({ name }) => IN_LAYER.exec(name)?.[1])).length;
  const depth = asCount(config.num_layers);
  if (depth && layers > depth)
    yield {
      subject: 'num_layers',
      message: `num_layers is ${depth}, but ${layers} layers have factors, ${REFUSES}`,
      help: `${RESTORE}, or set num_layers to ${layers}`,
      at: valueAt(file, 'num_layers'),
    };
  const unlisted = keys ? inLayers.filter(({ name }) => !keys.has(IN_LAYER.exec(name)?.[2] ?? '')) : [];
  if (unlisted.length)
    yield {
      subject: 'lora_parameters.keys',
      message: `keys leaves out ${modulesText(unlisted)}, ${REFUSES}`,
      help: `${RESTORE}, or add them to keys`,
      at: valueAt(file, 'lora_parameters', 'keys'),
      tensors: tensorsIn(unlisted),
    };
  const names = new Set(modules.map(({ name }) => name));
  const hasMagnitudes = adapted.some(({ name }) => names.has(`${name}.m`));
  if (adapted.length && hasMagnitudes !== (config.fine_tune_type === 'dora'))
    yield {
      subject: 'fine_tune_type',
      unproven: !hasMagnitudes,
      message: `fine_tune_type is ${quoted(config.fine_tune_type)}, but the file has ${hasMagnitudes ? `the magnitudes of DoRA, ${REFUSES}` : 'no magnitudes, so mlx-lm rescales weights that were trained without that'}`,
      help: `${RESTORE}, or set it to "${hasMagnitudes ? 'dora' : 'lora'}"`,
      at: valueAt(file, 'fine_tune_type'),
    };
}

const configFile: Fact<JsonFile> = ({ folder }) => folder.json(ADAPTER_CONFIG);

export const mlxAdapter = defineCheck({
  rule: invalidAdapter,
  what: 'the config of the MLX adapter',
  impacts: [fails('mlx-lm')],
  appliesTo: ({ standalone, path }) => standalone === 'mlx-adapter' && nameOf(path) === MLX_ADAPTER,
  needs: { file: configFile },
  optional: { modules: loraModules },
  *run({ checkpoint, file, modules }) {
    if (file.state === 'absent') {
      if (checkpoint.require === 'index') return yield { unread: 'only the index is required' };
      return yield {
        subject: ADAPTER_CONFIG,
        unproven: !needsHeaders(checkpoint) || !modules?.some(({ members }) => members.has('lora_a')),
        message: `there is no ${ADAPTER_CONFIG} beside ${MLX_ADAPTER}, and mlx-lm cannot build the adapter without one`,
        help: RESTORE,
        lacks: [ADAPTER_CONFIG],
      };
    }
    yield* jsonOutcomes(file, checkpoint, 'the config of the MLX adapter');
    const config = objectIn(file);
    if (!config || config.fine_tune_type === 'full') return;
    // mlx-vlm and others use the same file names, with settings of their own.
    if (!['lora_parameters', 'num_layers', 'lora_layers', 'fine_tune_type'].some((key) => key in config))
      return yield { unread: "it is not in mlx-lm's form", isUnlearnt: true };
    yield* absentFields(file, config);
    if (modules) yield* mismatches(file, config, modules);
    else yield { what: 'the MLX adapter against its config', unread: 'its header was not read' };
  },
});
