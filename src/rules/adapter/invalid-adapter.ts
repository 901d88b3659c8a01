import { type Outcome, oncePerFolder } from '../../engine/check.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import { type AdapterContents, contentsOf, type Misnaming, omitter, tensorsOf } from '../../expect/adapter-modules.js';
import { type Adapter, adapterFact, baseModelFact } from '../../facts/adapter.js';
import type { Shard } from '../../facts/checkpoint.js';
import { refusalText } from '../../facts/faults.js';
import { unreadHeaders } from '../../facts/unread.js';
import { type AdapterConfig, adaptsModules, PEFT_PREFIX } from '../../formats/adapter.js';
import { decideEach } from '../../formats/patterns.js';
import type { Tensors } from '../../tensors/model.js';
import { groupBy, unique } from '../../util/collections.js';
import { folderOf, joinPath, nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, list, shorten } from '../../util/words.js';
import { GATHER } from '../advice.js';
import { legacyCheck } from '../legacy.js';
import { jsonOutcomes } from '../small-files.js';
import { fieldProblems } from './fields.js';
import { floatProblems } from './integers.js';
import { loraOutcomes, modulesText, SAVE_AGAIN } from './lora.js';
import { invalidAdapter } from './rules.js';
import { savedProblems } from './saved.js';

/** A file with one pair of factors is larger, by its names alone. */
const MIN_BYTES = { safetensors: 128, bin: 1000 };

const misnamings = (adapterName = ''): Record<Misnaming, Problem> => ({
  wrapper: {
    message: 'the name of a wrapper from training left in, so peft does not apply them',
    help: 'unwrap the model before saving, or rename the tensors',
    // Any checkpoint can have these, so the general finding leads.
    stage: 'values',
    about: 'wrapper',
  },
  'no prefix': {
    severity: 'warning',
    message: `no "${PEFT_PREFIX}" in front, so PeftModel does not apply them; load_adapter of transformers does`,
    help: `put "${PEFT_PREFIX}" before each name`,
  },
  'doubled prefix': {
    message: `"${PEFT_PREFIX}" more than once, so peft does not apply them`,
    help: `keep one "${PEFT_PREFIX}" in each name; it doubles when get_peft_model() is called on a PeftModel`,
  },
  'adapter name': {
    message: 'the name of the adapter left in, so peft does not apply them',
    help: `take ".${shorten(adapterName, 40)}" out of each name, or ${SAVE_AGAIN} and not from state_dict()`,
  },
});

function* companyProblems({ file, config, weights, fullModel, names }: Adapter): Iterable<Problem> {
  const base = config?.base ? shorten(config.base, 80) : 'the base model, which is not named,';
  if (fullModel) {
    yield {
      subject: 'full model',
      severity: 'warning',
      message: `an adapter lies beside ${nameOf(fullModel)}: with peft installed, transformers 4.57 loads ${base} in place of these weights, and 5 applies the adapter on top of them, even if it is merged`,
      help: 'delete the adapter’s files if the model is merged, or move them to a folder of their own',
      at: { file: file.path },
      // An adapter's users take the tokenizer of its base.
      explains: [{ about: 'preprocessor' }],
    };
  } else if (weights && names.includes('config.json')) {
    yield {
      subject: 'config.json',
      severity: 'warning',
      message:
        'config.json lies beside the adapter, so the Auto classes of transformers 5 look for full weights in a local copy of this folder, and fail; peft loads it',
      help: 'delete config.json',
      at: { file: joinPath(folderOf(file.path), 'config.json') },
    };
  }
}

/** Beside a full model the adapter's weights are no checkpoint, so the rules for shards never see them. */
function* damageProblems(shards: readonly Shard[]): Iterable<Problem> {
  for (const { name, path, size, ...shard } of shards) {
    const fault = refusalText(shard) ?? (size === 0 && 'is empty');
    if (!fault) continue;
    yield {
      subject: name,
      message: `${name} ${fault}, so the adapter does not load`,
      help: 'restore the file, or delete the adapter’s files if the model is merged',
      at: { file: path },
    };
  }
}

function* tinyFileProblems(shards: readonly Shard[]): Iterable<Problem> {
  for (const { name, path, size = 0, header, cause } of shards) {
    if (header || cause || !size || size >= MIN_BYTES[name.endsWith('.bin') ? 'bin' : 'safetensors']) continue;
    yield {
      subject: 'empty',
      message: `${name} is ${count(size, 'byte')}, too few to hold a tensor, so the adapter does nothing`,
      help: GATHER,
      at: { file: path },
      explains: [{ about: 'size' }, { about: 'shape' }],
    };
  }
}

function* emptyProblems({ byName }: Tensors, method?: string): Iterable<Problem> {
  const empty = [...byName.values()].filter(({ layout }) => layout?.bytes === 0).map(({ name }) => name);
  const isAll = empty.length === byName.size;
  // AdaLoRA prunes some ranks to zero.
  if (!isAll && (!empty.length || method !== 'LORA')) return;
  yield {
    subject: 'empty',
    message: empty.length
      ? `${nameList(empty, 2)} ${agree(empty.length, 'is', 'are')} empty, so loading fails`
      : 'the adapter has no tensor, so it does nothing',
    help: GATHER,
    tensors: empty,
    about: 'shape',
    // Weights that were not saved at all are no fault of an adapter's in particular, so the general finding leads.
    stage: isAll ? 'values' : undefined,
  };
}

function* moduleOutcomes(config: AdapterConfig, contents: AdapterContents): Iterable<Outcome> {
  const { modules, whole, misnamed, adapterName } = contents;
  const [other] = whole.values();
  if (!modules.length && other && !config.savedModules.length && !config.value.trainable_token_indices) {
    yield {
      subject: 'names',
      message: `no tensor is named as those of ${config.method} are, so peft applies nothing; the names are like ${shorten(other.name, 120)}`,
      help: `${SAVE_AGAIN}, or correct peft_type`,
      at: { tensor: other.name },
    };
  }
  for (const [fault, tensors] of misnamed) {
    const { message, ...rest } = misnamings(adapterName)[fault];
    const subject = `${count(tensors.length, 'tensor has', 'tensors have')} ${message}`;
    yield { ...rest, subject: fault, message: `${subject} (${shorten(tensors[0] ?? '', 120)})`, tensors };
  }
  const omittedBy = omitter(config);
  const { answers, undecided } = decideEach(modules, ({ name }) => omittedBy(name));
  if (undecided) yield { unread: `whether the adapter’s modules are targeted: ${undecided}` };
  const byField = groupBy(modules, (module) => answers.get(module));
  for (const [field, omitted] of byField) {
    if (!field) continue;
    const leaves = list(unique(omitted.map(({ name }) => shorten(name.slice(name.lastIndexOf('.') + 1), 40))));
    yield {
      subject: field,
      message: `${field} leaves out ${modulesText(omitted)}, so peft drops the trained tensors of ${count(omitted.length, 'module')}`,
      help:
        field === 'target_modules' && Array.isArray(config.targets)
          ? `add ${leaves} to target_modules`
          : 'restore the adapter_config.json that was saved with these weights',
      at: valueAt(config, field),
      tensors: tensorsOf(omitted),
    };
  }
  if (config.method === 'LORA') yield* loraOutcomes(config, modules);
}

export const invalidAdapterCheck = legacyCheck({
  rule: invalidAdapter,
  needs: [],
  asks: { adapter: adapterFact, baseModel: baseModelFact },
  appliesTo: oncePerFolder,
  *check({ checkpoint, adapter, baseModel }) {
    if (!adapter) return;
    const { file, config, weights, fullModel } = adapter;
    yield* jsonOutcomes(file, checkpoint, 'the adapter');
    yield* companyProblems(adapter);
    if (config) yield* fieldProblems(config);
    if (weights && fullModel) yield* damageProblems(weights.files.shards);
    if (weights) yield* tinyFileProblems(weights.files.shards);
    const tensors = weights?.tensors;
    if (weights && !tensors) yield unreadHeaders(weights) ?? { unread: 'the adapter’s tensors: none is listed' };
    const contents = config && tensors?.byName.size ? contentsOf(tensors, config.method) : undefined;
    if (config) yield* floatProblems(config, file.json?.text ?? '', contents?.modules);
    if (!tensors) return;
    const outcomes: Outcome[] = [...emptyProblems(tensors, config?.method)];
    if (config && contents) {
      if (adaptsModules(config.method)) outcomes.push(...moduleOutcomes(config, contents));
      outcomes.push(...savedProblems(config, contents, baseModel?.tensors));
    }
    // Beside a full model, a tensor's place would be looked for among that model's.
    const inWeights = { file: weights?.checkpoint.path ?? file.path };
    for (const outcome of outcomes)
      yield 'unread' in outcome || (outcome.at && 'file' in outcome.at) ? outcome : { ...outcome, at: inWeights };
  },
});
