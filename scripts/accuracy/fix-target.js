// What the newest releases save, fixed for an older one. That one and the newest must then compute what was saved.
import { download, SMOLLM2 } from '../download.js';
import { hashOf, releasesOf } from '../environments.js';
import { figureBy } from './figures.js';
import { lint } from './lint.js';
import { environment, folderOf, read, verdictOf, write } from './releases/ask.js';
import { LOADERS } from './releases/drawn.js';
import { withFixes } from './releases/edits.js';
import { releasesIn } from './releases/ranges.js';
import * as make from './releases/recipes.js';

const { byteLevel, causal, llamaTokenizer, TEMPLATE, THETA } = make;

/** By loader: the older releases, and how many of its families the seed draws. */
const ASKED = {
  transformers: { targets: '4.40, 4.46, 4.51, 4.57, 5.0', families: 14 },
  peft: { targets: '0.10, 0.13', families: 3 },
  diffusers: { targets: '0.35', families: 1 },
  'sentence-transformers': { targets: '3.4, 5.3', families: 2 },
};

const LLAMA_3 = { low_freq_factor: 1.5, high_freq_factor: 4.5, original_max_position_embeddings: 32 };
const LONG = { short_factor: [1.5, 1.5, 1.5, 1.5], long_factor: [2.5, 2.5, 2.5, 2.5] };
const scaled = (rope_type, rest) => ({ ...THETA, rope_scaling: { rope_type, ...rest } });
const withTool = byteLevel('Qwen2Tokenizer', { additional_special_tokens: ['<tool>'], ...TEMPLATE });
const spaced = (add_prefix_space) => llamaTokenizer('first', { add_prefix_space, ...TEMPLATE }, { byClass: true });

/** Beside those of the releases trial, each with the first release that can compute it. */
// biome-ignore format: one row a family
const MORE_MODELS = {
  'llama 3': ['4.43', causal('Llama', scaled('llama3', { factor: 8.5, ...LLAMA_3 }), byteLevel('PreTrainedTokenizerFast', TEMPLATE))],
  'llama 2': ['4.40', causal('Llama', scaled('linear', { factor: 2.5 }), spaced(true))],
  'no first space': ['4.40', causal('Llama', THETA, spaced(false))],
  phi3: ['4.41', causal('Phi3', { ...scaled('longrope', LONG), original_max_position_embeddings: 32 })],
  'qwen3-moe': ['4.51', causal('Qwen3Moe', { num_experts: 4, num_experts_per_tok: 2, moe_intermediate_size: 16, head_dim: 8 }, withTool)],
  'untied t5': ['4.40', make.t5({ tie_word_embeddings: false })],
  'qwen2-vl': ['4.45', make.qwen2Vl({ text_config: make.QWEN_VL_TEXT, tie_word_embeddings: true })],
  gemma3: ['4.50', make.gemma3()],
  llava: ['4.40', make.bareLlava()],
};

/** Each is `{ label, loader, first, recipe }`. */
function draw(seed) {
  return Object.entries(ASKED).flatMap(([loader, { families }]) =>
    Object.entries({ ...LOADERS[loader].families, ...(loader === 'transformers' && MORE_MODELS) })
      .map(([label, [first, recipe]]) => ({ label, loader, first, recipe }))
      .sort((a, b) => hashOf([seed, a.label]).localeCompare(hashOf([seed, b.label])))
      .slice(0, families),
  );
}

function published() {
  const [path] = download([SMOLLM2]);
  const recipe = { ...make.model('LlamaForCausalLM', {}, { tokenizer: { config: TEMPLATE } }), published: path };
  return { label: SMOLLM2, loader: 'transformers', first: '4.40', recipe };
}

/** Each `{ label, folder, reader }`: a folder as the newest release saves it, and an older release. */
function rowsOf(root, cases) {
  const folders = cases.map(({ label, loader, recipe }) =>
    folderOf(label, environment(`${loader}@${releasesOf(loader).at(-1)}`), recipe),
  );
  const failures = write(root, folders);
  return cases.flatMap(({ label, loader, first }, i) => {
    if (failures[i]) console.error(`Left out, since ${folders[i].writer} cannot write ${label}: ${failures[i]}`);
    const able = failures[i] ? [] : releasesIn(loader, `from ${first}`);
    return releasesIn(loader, ASKED[loader].targets)
      .filter((release) => able.includes(release))
      .map((release) => ({ label, folder: folders[i], reader: environment(`${loader}@${release}`) }));
  });
}

const isSound = ({ faults }) => !faults.length;

export function trial({ folder: root, seed, only }) {
  const cases = [...(only.test(SMOLLM2) ? [published()] : []), ...draw(seed).filter(({ label }) => only.test(label))];
  const saved = rowsOf(root, cases);
  const fixed = saved.map((row) => ({ ...row, folder: withFixes(root, row.folder, row.reader.join()) }));
  const inNewest = fixed.map((row) => ({ ...row, reader: row.folder.writer }));
  const answers = read(root, [...saved, ...fixed, ...inNewest]);
  const rows = saved.map((row, i) => {
    const [before, after, newest] = [0, 1, 2].map((part) => answers[part * saved.length + i]);
    return { ...row, before, after, newest };
  });
  function describe({ reader }, answer) {
    const [{ findings }] = lint(root, [answer.folder.name], ['--target', reader.join()]);
    const left = findings.map(({ message }) => message).join('; ') || 'no finding';
    return `${answer.folder.name} for ${reader}: ${verdictOf(answer)}; ${left}`;
  }
  const figure = (label, least, some, which) =>
    figureBy((row) => describe(row, row[which]))(label, least, some, (row) => isSound(row[which]));
  const real = rows.filter(({ label }) => label === SMOLLM2);
  const drawn = rows.filter(({ label }) => label !== SMOLLM2);
  const broken = drawn.filter(({ before }) => !isSound(before));
  const sound = drawn.filter(({ before }) => isSound(before));
  return [
    figure('SmolLM2: right in the older release', 100, real, 'after'),
    figure('Drawn, broken: right in the older release', 80, broken, 'after'),
    figure('Drawn, sound: still right there', 100, sound, 'after'),
    figure('Still right in the newest release', 100, rows, 'newest'),
  ];
}
