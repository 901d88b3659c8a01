import { defineFolderCheck, fails, loadsWrong, type Problem, valueAt } from '../../engine/check.js';
import { type AdaptedModule, adapterContents } from '../../expect/adapter-modules.js';
import { adapterConfig } from '../../facts/adapter.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { isInRange } from '../../util/versions.js';
import { loadWith, releaseCheck } from './releases.js';

// Methods that one release stores or computes in another way than the next.

type Row = Pick<Problem, 'subject' | 'message' | 'impacts' | 'help'> & {
  readonly holds: (config: AdapterConfig, modules: readonly AdaptedModule[]) => boolean;
};

const RETRAIN = 'or train it again';
const OTHER_OUTPUTS = 'gives other outputs';

const savedSince = ({ value }: AdapterConfig, since: string): boolean => isInRange(value.peft_version, { since });

/** The release that brought an OFT adapter's format. The loader tells the first by a key, and the others by a tensor. */
function oftFormat({ method, value }: AdapterConfig, modules: readonly AdaptedModule[]): string | undefined {
  if (method !== 'OFT') return undefined;
  if (!('oft_block_size' in value)) return '0.10';
  const isOlder = modules.length
    ? modules.some(({ members }) => members.has('oft_r'))
    : !('use_cayley_neumann' in value);
  return isOlder ? '0.14' : '0.16';
}

/** peft 0.18 changed the last term of the series, which a short one lacks. */
const usesSeries: Row['holds'] = (config, modules) =>
  oftFormat(config, modules) === '0.16' &&
  config.value.use_cayley_neumann === true &&
  Number(config.value.num_cayley_neumann_terms ?? 5) > 3;

// A function, since the advice reads the data.
const rows = (): Row[] => [
  {
    subject: 'OFT format',
    holds: (config, modules) => oftFormat(config, modules) === '0.10',
    message: 'the adapter has the first OFT format, with no oft_block_size',
    impacts: [fails('peft', { since: '0.14', does: 'refuses it' })],
    help: `${loadWith({ before: '0.14' })}, ${RETRAIN}`,
  },
  {
    subject: 'OFT format',
    holds: (config, modules) => oftFormat(config, modules) === '0.14',
    message: 'the adapter has an older OFT format, with oft_r and oft_s',
    impacts: [
      fails('peft', { since: '0.16', before: '0.21', does: 'refuses it' }),
      loadsWrong('peft', { since: '0.21', does: 'drops its tensors' }),
    ],
    help: `${loadWith({ since: '0.14', before: '0.16' })}, ${RETRAIN}`,
  },
  {
    subject: 'OFT format',
    holds: (config, modules) => oftFormat(config, modules) === '0.16',
    message: 'the adapter has the newer OFT format, with oft_R',
    impacts: [loadsWrong('peft', { since: '0.14', before: '0.16', does: 'drops its tensors' })],
    help: 'load it with the release of peft that saved it',
  },
  {
    subject: 'use_cayley_neumann',
    holds: (config, modules) => usesSeries(config, modules) && savedSince(config, '0.18'),
    message: 'OFT was trained with the newer Cayley-Neumann series',
    impacts: [loadsWrong('peft', { since: '0.16', before: '0.18', does: OTHER_OUTPUTS })],
    help: loadWith({ since: '0.18' }),
  },
  {
    subject: 'use_cayley_neumann',
    holds: (config, modules) => usesSeries(config, modules) && !savedSince(config, '0.18'),
    message: 'OFT was trained with the older Cayley-Neumann series',
    impacts: [loadsWrong('peft', { since: '0.18', does: OTHER_OUTPUTS, isAdvisory: true })],
    help: `${loadWith({ since: '0.16', before: '0.18' })}, ${RETRAIN}`,
  },
  {
    subject: 'AdaMSS seed',
    holds: ({ method, value }) => method === 'ADAMSS' && 'random_seed' in value,
    message: 'AdaMSS rebuilds its subspaces from random_seed',
    impacts: [loadsWrong('peft', { since: '0.19', before: '0.20', does: 'draws other ones' })],
    help: loadWith({ since: '0.20' }),
  },
];

export const formats = defineFolderCheck({
  ...releaseCheck,
  what: 'which releases of peft read the adapter’s format',
  needs: { config: adapterConfig },
  optional: { contents: adapterContents },
  *run({ config, contents }) {
    for (const { holds, ...problem } of rows())
      if (holds(config, contents?.modules ?? [])) yield { ...problem, at: valueAt(config, 'peft_type') };
  },
});

export const attention = defineFolderCheck({
  ...releaseCheck,
  what: 'the adapter’s factors for MultiheadAttention',
  impacts: [loadsWrong('peft', { since: '0.15', before: '0.22', does: 'applies them twice' })],
  needs: { config: adapterConfig, contents: adapterContents },
  *run({ config, contents: { modules, at } }) {
    if (config.method !== 'LORA' || !savedSince(config, '0.22')) return;
    if (!modules.some(({ name }) => name.endsWith('.base_layer.out_proj'))) return;
    yield {
      subject: 'out_proj',
      message: 'the out_proj factors of MultiheadAttention were trained to apply once',
      help: loadWith({ since: '0.22' }),
      at,
    };
  },
});
