// 4.56 renamed `torch_dtype`. Without it, older releases go by the first tensor, which is right for most models.
import { breaksSomeUses, defineCheck, safeFix } from '../../engine/check.js';
import { files } from '../../facts/basic.js';
import { builtInConfig } from '../../facts/model-config.js';
import { addBeside, advised } from '../edits.js';
import { AFTER_TYPE, impactIn, olderCheck } from './older.js';

const WITHOUT_DTYPE = { before: '4.56' };
const STORED_AS = new Map<unknown, string>([
  ['bfloat16', 'BF16'],
  ['float16', 'F16'],
  ['float32', 'F32'],
]);

export const olderDtype = defineCheck({
  ...olderCheck,
  what: 'the dtype in the config',
  // Behind pointers it is too small a matter for a skip.
  optional: { config: builtInConfig, files },
  *run({ checkpoint, config, files }) {
    const wanted = STORED_AS.get(config?.value.dtype);
    if (!config || !wanted || config.value.torch_dtype || checkpoint.format !== 'safetensors') return;
    const [shard] = files?.shards.toSorted((a, b) => (a.name < b.name ? -1 : 1)) ?? [];
    const { names = [], layouts = [] } = shard?.header ?? {};
    const [first] = names.filter((_, i) => /^B?F/.test(layouts[i]?.dtype ?? '')).sort();
    const stored = first && layouts[names.indexOf(first)]?.dtype;
    if (!stored || stored === wanted) return;
    yield {
      ...AFTER_TYPE,
      subject: 'dtype',
      impacts: [impactIn(WITHOUT_DTYPE, `takes ${stored} for torch_dtype="auto"`, breaksSomeUses)],
      message: `older releases do not read dtype, and the first tensor is ${stored}`,
      ...advised(addBeside(safeFix, config, [], { torch_dtype: config.value.dtype })),
      at: { file: config.path, key: ['dtype'] },
    };
  },
});
