import { defineFolderCheck, fails, loadsWrong, type Outcome, type Problem, valueAt } from '../../engine/check.js';
import { type AdaptedModule, adapterContents, chooser, isInLayer, tensorsOf } from '../../expect/adapter-modules.js';
import { adapterConfig, adapterTensors } from '../../facts/adapter.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { templateOf } from '../../tensors/parameters.js';
import { pathsTo } from '../../util/dotted.js';
import { agree } from '../../util/words.js';
import { type Base, knownBase, storedName, withoutFirst } from './base.js';
import { baseMismatch } from './rules.js';
import { modulesText, USE_ITS_BASE } from './wording.js';

function* absentOutcomes(config: AdapterConfig, modules: readonly AdaptedModule[], base: Base): Iterable<Outcome> {
  const inLayers = modules.filter(isInLayer);
  const absent = inLayers.filter(({ name }) => !storedName(base, name));
  // Replicated layers are made on loading.
  if (!absent.length || config.value.layer_replication || config.targetParameters.length) return;
  const present = new Set(inLayers.filter(({ name }) => storedName(base, name)).map(({ name }) => templateOf(name)));
  const dropped = absent.filter(({ name }) => base.isSure && (base.isPlain || present.has(templateOf(name))));
  if (dropped.length < absent.length)
    yield { what: `adapter modules that ${base.folder} does not store by name`, unread: 'the loader may rename them' };
  if (!dropped.length) return;
  yield {
    subject: 'modules',
    impacts: [loadsWrong('peft')],
    message: `the base model in ${base.folder} has no ${modulesText(dropped)}, so peft drops what was trained for ${agree(dropped.length, 'it', 'them')}`,
    help: USE_ITS_BASE,
    at: valueAt(config, 'base_model_name_or_path'),
    tensors: tensorsOf(dropped),
    stage: 'names',
    about: 'unexpected',
  };
}

/** All that can be said without the adapter's tensors. */
function* targetProblems(config: AdapterConfig, base: Base): Iterable<Problem> {
  const { targets, targetParameters } = config;
  if (!Array.isArray(targets) || !targets.length || targetParameters.length || !base.isPlain || !base.isSure) return;
  const isTarget = chooser(targets.flatMap((name) => [name, withoutFirst(name)]));
  if ([...base.weights.keys(), 'lm_head'].some((name) => pathsTo(name).some(isTarget))) return;
  yield {
    subject: 'modules',
    message: `the base model in ${base.folder} has none of target_modules, so loading fails`,
    help: USE_ITS_BASE,
    at: valueAt(config, 'target_modules'),
  };
}

export const baseModules = defineFolderCheck({
  rule: baseMismatch,
  what: 'the adapter’s modules against its base model',
  impacts: [fails('peft')],
  needs: { config: adapterConfig, base: knownBase },
  optional: { tensors: adapterTensors, contents: adapterContents },
  *run({ config, base, tensors, contents }) {
    yield* tensors ? absentOutcomes(config, contents?.modules ?? [], base) : targetProblems(config, base);
  },
});
