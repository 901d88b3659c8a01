// The text of each "generated" block in the docs, by its name.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { probedReleases } from '../../.build/data/releases.js';
import { LOADERS } from '../../.build/loaders/index.js';
import { docsOf } from '../../.build/report/rule-page.js';
import { knownRules } from '../../.build/rules/pages.js';
import { SCHEMES } from '../../.build/tensors/quant/schemes.js';
import { awq, moe, WIDE, without, writeCheckpoint } from '../checkpoints.js';
import { llama8b } from './examples.js';
import { commitAll, fenced, inScratch, shardLint, transcript } from './run.js';

const codes = (names) => names.map((name) => `\`${name}\``).join(', ');
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const releasesText = (releases) => (releases.length > 1 ? `${releases[0]} to ${releases.at(-1)}` : releases[0]);

/** A pull request that quantizes a model, and loses a tensor on the way. */
function comment(root) {
  const folder = writeCheckpoint(join(root, 'llama-8b'), llama8b(), { shards: 4, pointers: true });
  commitAll(root);
  rmSync(folder, { recursive: true });
  const quantized = without(awq(llama8b(), 128), 'model.layers.7.mlp.down_proj.scales');
  writeCheckpoint(folder, quantized, { shards: 2, pointers: true });
  return shardLint(root, '--base', 'main', '--format', 'markdown').replace(/^/gm, '> ').replace(/ +$/gm, '');
}

function map(folder) {
  const model = moe({
    ...WIDE,
    num_hidden_layers: 48,
    first_k_dense_replace: 3,
    n_routed_experts: 16,
    moe_intermediate_size: 1536,
  });
  writeCheckpoint(join(folder, 'moe'), without(model, 'model.layers.29.self_attn.v_proj'), { shards: 6 });
  return transcript(folder, 'inspect', 'moe');
}

/** A config as transformers 5 writes it. */
function targets(folder) {
  const rope = { rope_theta: undefined, rope_parameters: { rope_type: 'default', rope_theta: 500000 } };
  writeCheckpoint(join(folder, 'llama-8b'), llama8b(rope), { shards: 4 });
  return transcript(folder, 'targets', 'llama-8b');
}

export const BLOCKS = {
  loaders: () =>
    table(
      ['Loader', 'Releases that the data covers'],
      LOADERS.map(({ id }) => [`\`${id}\``, releasesText(probedReleases(id))]),
    ),
  example: () => transcript('.', 'examples/broken'),
  comment: () => inScratch(comment),
  map: () => inScratch(map),
  targets: () => inScratch(targets),
  help: () => fenced(shardLint('.', '--help')),
  rules: () =>
    table(
      ['Rule', 'Default', 'Defect'],
      knownRules().map((rule) => [`[${rule.id}](rules/${rule.id}.md)`, rule.severity, docsOf(rule).summary]),
    ),
  schemes: () =>
    table(
      ['Scheme', 'Id', 'Required', 'Conditional'],
      SCHEMES.map(({ label, id, required, conditional = {} }) => [
        label,
        codes([id]),
        required
          .map((member) =>
            [member]
              .flat()
              .map((name) => (name ? codes([name]) : 'the bare name'))
              .join(' or '),
          )
          .join(', '),
        codes(Object.keys(conditional)),
      ]),
    ),
};
