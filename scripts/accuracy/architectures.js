// A random config of each architecture, and twins of it with a changed config or lost tensors.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shardName, writeCheckpoint } from '../checkpoints.js';
import { askPython, NEWEST } from '../environments.js';
import { figureBy } from './figures.js';
import { hasError, withReports } from './lint.js';

const MAX_FINDINGS = 4;
const KEPT_BY_A_CUT = 0.8;

function write(folder, model, { config = model.config, lost = [], pointers = false, isCut = false }) {
  const stem = config.includes('"_diffusers_version"') ? 'diffusion_pytorch_model' : 'model';
  const tensors = Object.fromEntries(Object.entries(model.tensors).filter(([name]) => !lost.includes(name)));
  const single = `${stem}.safetensors`;
  const files = isCut
    ? { shards: 1, index: null, nameOf: () => single }
    : { shards: 2, index: `${single}.index.json`, nameOf: (number, total) => shardName(number, total, stem) };
  writeCheckpoint(folder, { tensors }, { ...files, pointers });
  writeFileSync(join(folder, 'config.json'), config);
  if (!isCut) return;
  const pointer = readFileSync(join(folder, single), 'utf8');
  writeFileSync(
    join(folder, single),
    pointer.replace(/(?<=size )\d+/, (size) => Math.round(size * KEPT_BY_A_CUT)),
  );
}

/** The twins are judged with headers. Losses are judged behind pointers too, and so is a single file cut short. */
const casesOf = (model) =>
  [
    { kind: 'whole', verdict: 'sound', note: 'whole' },
    { kind: 'whole', verdict: 'sound', note: 'whole, as pointers', pointers: true },
    { kind: 'cut', note: 'cut by a fifth', pointers: true, isCut: true },
    ...model.twins,
    ...model.twins.filter(({ kind }) => kind === 'loss').map((twin) => ({ ...twin, pointers: true })),
  ].map((each, i) => ({ ...each, model, folder: `${model.type}.${i}` }));

export function trial({ folder, seed, only, models: most }) {
  const models = askPython(NEWEST, 'accuracy.architectures', [seed, only.source, most]);
  const drawn = models.flatMap(casesOf);
  for (const each of drawn) write(join(folder, each.folder), each.model, each);
  // The folders hold only a config and weights.
  const cases = withReports(folder, drawn).map((each) => ({
    ...each,
    findings: each.findings.filter(({ rule }) => rule !== 'missing-preprocessor'),
  }));

  const figure = figureBy(
    ({ folder, model, note, findings }) => `${folder} (${model.name}, ${note}) ${findings[0]?.message ?? ''}`,
  );
  const judged = (verdict) => cases.filter((each) => each.verdict === verdict);
  const causal = (tried) => tried.filter(({ model }) => model.isCausal);
  const isNoticed = ({ findings }) => findings.length > 0;
  // transformers does not save the multi-token-prediction layers that some configs declare, so that warning is true.
  const hasOnlyTrueWarnings = ({ findings }) => findings.every(({ subject }) => subject === 'mtp');
  const broken = judged('broken').filter(({ kind, pointers }) => kind !== 'slip' && !pointers);
  const slips = judged('broken').filter(({ kind }) => kind === 'slip');
  const dropped = judged('broken').filter(({ pointers }) => pointers);
  const cut = cases.filter(({ isCut }) => isCut);
  return [
    figure('Sound: no error', 100, [...judged('sound'), ...judged('unused')], (each) => !hasError(each)),
    figure('Sound: no false warning', 99, judged('sound'), hasOnlyTrueWarnings),
    figure('Broken causal LMs: an error', 97, causal(broken), hasError),
    figure('Broken, all models: an error', 88, broken, hasError),
    figure(`Broken: at most ${MAX_FINDINGS} findings`, 99, broken, (each) => each.findings.length <= MAX_FINDINGS),
    figure('Unexpected keys: noticed', 80, judged('unused'), isNoticed),
    figure('Typos in the config: an error', 88, slips, hasError),
    figure('Losses behind pointers, causal LMs: noticed', 99.5, causal(dropped), isNoticed),
    figure('Losses behind pointers, all models: noticed', 98, dropped, isNoticed),
    figure('A single file cut, behind a pointer: noticed', 80, cut, isNoticed),
  ];
}
