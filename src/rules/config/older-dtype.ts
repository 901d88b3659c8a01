// 4.56 renamed `torch_dtype`. Without it, older releases go by the first tensor, which is right for most models.
import { breaksSomeUses, defineCheck, safeFix } from '../../engine/check.js';
import { headers } from '../../facts/basic.js';
import type { Fact } from '../../facts/context.js';
import { builtInConfig } from '../../facts/model-config.js';
import { addBeside, advised } from '../edits.js';
import { AFTER_TYPE, impactIn, olderCheck } from '../older.js';

const WITHOUT_DTYPE = { before: '4.56' };
const STORED_AS = new Map<unknown, string>([
  ['bfloat16', 'BF16'],
  ['float16', 'F16'],
  ['float32', 'F32'],
]);

/** The dtype that the config gives only under its newer name, as safetensors spells it. */
const wanted: Fact<string | undefined> = ({ facts: { checkpoint, config } }) =>
  checkpoint.format === 'safetensors' && !config?.value.torch_dtype ? STORED_AS.get(config?.value.dtype) : undefined;

export const olderDtype = defineCheck({
  ...olderCheck,
  what: 'the dtype in the config',
  needs: { wanted, config: builtInConfig, headers },
  *run({ wanted, config, headers }) {
    const [shard] = headers.toSorted((a, b) => (a.name < b.name ? -1 : 1));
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
