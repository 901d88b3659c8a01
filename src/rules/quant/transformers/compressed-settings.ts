import { defineCheck, fails, safeFix } from '../../../engine/check.js';
import { asCount, asObject, asString, type JsonObject, type JsonPath } from '../../../formats/json/json.js';
import { entriesOf } from '../../../tensors/quant/methods/settings.js';
import { groupBy } from '../../../util/collections.js';
import { isLaterRelease } from '../../../util/versions.js';
import { quoted, shorten, words } from '../../../util/words.js';
import { setTo } from '../../edits.js';
import { BEFORE_MISMATCHES, settingsIn, transformersCheck } from './facts.js';

/** The release of compressed-tensors whose fields these are. It forbids all others. */
const KNOWN = '0.21';
const GROUP_FIELDS = words('targets weights input_activations output_activations format');
const ARGUMENTS = words(
  'num_bits type symmetric group_size strategy block_structure sub_block_structure scale_block_structure dynamic actorder scale_dtype zp_dtype observer observer_kwargs',
);
const STATUSES: unknown[] = words('initialized calibration frozen compressed decompressed');
const REMOVED_FORMATS: unknown[] = words('marlin-24 sparse-bitmask sparse-24-bitmask');

interface Refusal {
  readonly code: string;
  readonly key: JsonPath;
  readonly message: string;
  readonly help: string;
  /** Earlier releases of compressed-tensors take it. */
  readonly isRemoved?: boolean;
  /** The value that it plainly stands for. */
  readonly meant?: unknown;
}

const removed = (key: JsonPath, value: unknown, instead: string): Refusal => ({
  code: `removed ${key.at(-1)}`,
  key,
  message: `${key.at(-1)} is ${quoted(value)}, which compressed-tensors ${KNOWN} no longer has`,
  help: `quantize again ${instead}, or pin an earlier compressed-tensors; changing only the config gives wrong weights`,
  isRemoved: true,
});

const notAList = (key: JsonPath, value: unknown): Refusal => ({
  code: String(key.at(-1)),
  key,
  message: `${key.at(-1)} is ${quoted(value)}`,
  help: 'write a list',
  meant: typeof value === 'string' && /^[^,\s]+$/.test(value) ? [value] : undefined,
});

const strangers = (object: JsonObject, known: readonly string[], key: JsonPath): Refusal[] =>
  Object.keys(object)
    .filter((name) => !known.includes(name))
    .map((name) => ({
      code: 'unknown field',
      key: [...key, name],
      message: `${quoted(name)} is no field of ${shorten(String(key.at(-1)), 40)} that compressed-tensors knows`,
      help: `remove it, or spell it as one of ${known.join(', ')}`,
    }));

function* inArguments(values: JsonObject, key: JsonPath): Iterable<Refusal> {
  const { actorder, strategy, group_size } = values;
  yield* strangers(values, ARGUMENTS, key);
  if (actorder === true || /^(group|dynamic)$/i.test(asString(actorder) ?? ''))
    yield removed([...key, 'actorder'], actorder, 'with actorder="weight"');
  if (typeof strategy === 'string' && /group$/i.test(strategy) !== Boolean(asCount(group_size))) {
    yield {
      code: 'strategy',
      key: [...key, 'strategy'],
      message: `strategy is ${quoted(strategy)}, and group_size is ${quoted(group_size)}`,
      help: 'restore what the quantizer wrote: a group size goes with "group" and "tensor_group" alone',
    };
  }
}

function* refusalsIn(settings: JsonObject): Iterable<Refusal> {
  const { ignore, quantization_status: status, format } = settings;
  const groups = entriesOf(settings.config_groups);
  if (!groups.length) return;
  if (ignore != null && !Array.isArray(ignore)) yield notAList(['ignore'], ignore);
  if (status !== undefined && !STATUSES.includes(status)) {
    const message = `quantization_status is ${quoted(status)}`;
    yield { code: 'status', key: ['quantization_status'], message, help: 'write "compressed" if the weights are' };
  }
  if (REMOVED_FORMATS.includes(format)) yield removed(['format'], format, 'without sparsity');
  // A group may also be a list of targets, under the name of a preset.
  for (const [name, group] of groups.filter(([, fields]) => Object.keys(fields).length)) {
    const key = ['config_groups', name];
    yield* strangers(group, GROUP_FIELDS, key);
    if (!Array.isArray(group.targets)) yield notAList([...key, 'targets'], group.targets);
    for (const part of ['weights', 'input_activations', 'output_activations'])
      yield* inArguments(asObject(group[part]) ?? {}, [...key, part]);
  }
}

/** What compressed-tensors refuses as it reads the config. */
export const compressedSettings = defineCheck({
  ...transformersCheck,
  what: 'the compressed-tensors config',
  needs: { declared: settingsIn },
  *run({ declared: { settings, file, key } }) {
    if (settings.quant_method !== 'compressed-tensors') return;
    for (const [code, [first]] of groupBy(refusalsIn(settings), (refusal) => refusal.code)) {
      const { message, help, isRemoved, meant } = first;
      if (code === 'unknown field' && isLaterRelease(settings.version, KNOWN)) continue;
      yield {
        ...(['ignore', 'targets', 'status'].includes(code) && BEFORE_MISMATCHES),
        subject: `refused ${code}`,
        impacts: [
          fails('transformers', {
            isAdvisory: isRemoved,
            does: `refuses the config${isRemoved ? ' with that release' : ''}`,
          }),
        ],
        message,
        help,
        fix: meant ? setTo(safeFix, { path: file }, [...key, ...first.key], meant) : undefined,
        at: { file, key: [...key, ...first.key] },
      };
    }
  },
});
