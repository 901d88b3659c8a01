import { asFloat, defineCheck, fails, safeFix, unsafeFix } from '../../../engine/check.js';
import * as basic from '../../../facts/basic.js';
import { asCount, asString, type JsonObject } from '../../../formats/json/json.js';
import { Literal } from '../../../formats/json/literals.js';
import { quoted, words } from '../../../util/words.js';
import { flagIn, numberIn, setTo } from '../../edits.js';
import { BEFORE_MISMATCHES, settingsIn, transformersCheck } from './facts.js';

/** What a method's config class demands of a field that is there. */
interface Demand {
  readonly field: string;
  readonly wants: string;
  accepts(value: unknown, settings: JsonObject): boolean;
  /** What a refused value stands for, where its own spelling does not say. */
  respell?(value: unknown): unknown;
  readonly isRequired?: boolean;
  /** Other engines take more, so it is an error only for a named transformers. */
  readonly isAdvisory?: boolean;
  readonly since?: string;
}

const oneOf = (...values: unknown[]) => ({
  wants: `one of ${values.map(quoted).join(', ')}`,
  accepts: (value: unknown) => values.includes(value),
});
const inAnyCase = (...values: string[]) => ({
  ...oneOf(...values),
  accepts: (value: unknown) => values.includes(asString(value)?.toLowerCase() ?? ''),
});

const withoutTorch = (value: unknown) => asString(value)?.replace(/^torch\./, '');
const unquoted = (value: unknown) => flagIn(value) ?? numberIn(value);

const FLAGS = words('load_in_8bit llm_int8_enable_fp32_cpu_offload llm_int8_has_fp16_weight bnb_4bit_use_double_quant');
const GROUP_SIZE: Demand = {
  field: 'group_size',
  wants: 'a positive number, or -1',
  accepts: (value) => value === -1 || Boolean(asCount(value)),
};

const DEMANDS = new Map<string, readonly Demand[]>(
  Object.entries({
    bitsandbytes: [
      ...FLAGS.map((field) => ({ field, ...oneOf(true, false) })),
      {
        field: 'load_in_4bit',
        wants: 'true or false, and not true together with load_in_8bit',
        accepts: (value, { load_in_8bit }) => value === false || (value === true && load_in_8bit !== true),
      },
      {
        field: 'bnb_4bit_compute_dtype',
        wants: 'a dtype without "torch.", such as "bfloat16"',
        respell: withoutTorch,
        accepts: (value) => value === null || /^(b?float\w*|half|double|u?int\d*)$/.test(asString(value) ?? ''),
      },
      {
        field: 'bnb_4bit_quant_storage',
        ...oneOf(...words('uint8 int8 float16 bfloat16 float32 float64'), null),
        respell: withoutTorch,
      },
      { field: 'bnb_4bit_quant_type', wants: '"nf4" or "fp4"', accepts: (value) => typeof value === 'string' },
      {
        field: 'llm_int8_skip_modules',
        wants: 'a list',
        respell: (value) => (/^[\w.]+$/.test(asString(value) ?? '') ? [value] : undefined),
        accepts: (value) => value === null || Array.isArray(value),
      },
    ],
    gptq: [
      { field: 'bits', ...oneOf(2, 3, 4, 8), isRequired: true, isAdvisory: true },
      GROUP_SIZE,
      {
        field: 'damp_percent',
        wants: 'a number between 0 and 1, such as 0.01',
        accepts: (value) => typeof value === 'number' && value > 0 && value < 1,
        isAdvisory: true,
      },
      {
        field: 'dataset',
        wants: 'null, since loading does not need it',
        respell: () => null,
        accepts: (value) =>
          value === null || Array.isArray(value) || /^(wikitext2|c4|c4-new)$/.test(asString(value) ?? ''),
        isAdvisory: true,
        since: '5.0',
      },
      {
        field: 'modules_in_block_to_quantize',
        wants: 'a list of lists of names',
        accepts: (value) => value === null || (Array.isArray(value) && value.every(Array.isArray)),
        isAdvisory: true,
      },
    ],
    awq: [
      {
        field: 'version',
        wants: 'the layout of the weights, which must be "gemm", "gemv" or "gemv_fast"',
        accepts: (value) => value === null || inAnyCase('gemm', 'gemv', 'gemv_fast', 'llm-awq').accepts(value),
        isAdvisory: true,
        since: '5.0',
      },
    ],
    fp8: [{ field: 'activation_scheme', ...inAnyCase('dynamic', 'static'), since: '5.0' }],
  } satisfies Record<string, Demand[]>),
);

/** jq and JavaScript write 6.0 as 6, which to Python is no float. */
const thresholdIn = (text: string): Demand => ({
  field: 'llm_int8_threshold',
  wants: 'a number with a decimal point, such as 6.0',
  respell: (value) => (numberIn(value) === undefined ? undefined : asFloat(Number(value))),
  accepts: (value) =>
    value instanceof Literal || (typeof value === 'number' && !/"llm_int8_threshold"\s*:\s*-?\d+\s*[,}]/.test(text)),
});

/** Values for which the config class of a method raises, before any tensor is read. */
export const refusedSettings = defineCheck({
  ...transformersCheck,
  what: 'the values of the quantization config',
  needs: { declared: settingsIn },
  optional: { configFiles: basic.configFiles },
  *run({ declared: { method, settings, file, key }, configFiles }) {
    if (settings.quant_method !== method && method !== 'bitsandbytes') return;
    const text = configFiles?.find(({ path }) => path === file)?.json?.text ?? '';
    const demands = [...(DEMANDS.get(method) ?? []), ...(method === 'bitsandbytes' ? [thresholdIn(text)] : [])];
    for (const { field, wants, accepts, respell = unquoted, isRequired, ...reach } of demands) {
      const value = settings[field];
      if (value === undefined ? !isRequired : accepts(value, settings)) continue;
      const right = respell(value);
      yield {
        ...(field === 'llm_int8_skip_modules' && BEFORE_MISMATCHES),
        subject: `refused ${field}`,
        impacts: [fails('transformers', { ...reach, does: 'refuses the config' })],
        message: `${field} is ${quoted(value)}${field === 'load_in_4bit' && value === true ? ', and so is load_in_8bit' : ''}`,
        help: `write ${wants}`,
        fix:
          right !== undefined && accepts(right, settings)
            ? setTo(right === null ? unsafeFix : safeFix, { path: file }, [...key, field], right)
            : undefined,
        at: value === undefined ? { file, key } : { file, key: [...key, field], on: 'value' },
      };
    }
  },
});
