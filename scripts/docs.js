// Writes docs/rules/ and the broken example, and fills each "generated" block of the docs from the product itself.
// It runs after bundle.js, whose compiled modules it reads.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { hookPattern } from '../.build/folder/roles.js';
import { SCHEMES } from '../.build/quant/schemes.js';
import { rulePage } from '../.build/report/rule-page.js';
import { knownRules } from '../.build/rules/index.js';
import { awq, llama, moe, shardName, WIDE, without, writeCheckpoint } from './checkpoints.js';

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, NODE_DISABLE_COMPILE_CACHE: '1' };

function output(cwd, program, ...args) {
  const { stdout, stderr, status } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')}: ${stderr}`);
  return stdout.trimEnd();
}

const shardLint = (cwd, ...args) => output(cwd, process.execPath, resolve('dist/cli/index.js'), ...args);
const fenced = (text) => `\`\`\`text\n${text}\n\`\`\``;
const codes = (names) => names.map((name) => `\`${name}\``).join(', ');
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function inScratch(work) {
  const folder = mkdtempSync(join(tmpdir(), 'shard-lint-docs-'));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A pull request that quantises a model, and loses a tensor on the way. */
function comment(folder) {
  const git = (...args) => output(folder, 'git', '-c', 'user.name=docs', '-c', 'user.email=docs@example.com', ...args);
  const model = llama({ ...WIDE, num_hidden_layers: 32 });
  git('init', '--initial-branch=main');
  writeCheckpoint(join(folder, 'llama-8b'), model, { shards: 4, pointers: true });
  git('add', '.');
  git('commit', '--message=base');
  rmSync(join(folder, 'llama-8b'), { recursive: true });
  writeCheckpoint(join(folder, 'llama-8b'), without(awq(model, 128), 'model.layers.7.mlp.down_proj.scales'), {
    shards: 2,
    pointers: true,
  });
  return shardLint(folder, '--base', 'main', '--format', 'markdown').replace(/^/gm, '> ').replace(/ +$/gm, '');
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
  return fenced(`$ shard-lint inspect moe\n${shardLint(folder, 'inspect', 'moe')}`);
}

const BLOCKS = {
  example: () => fenced(`$ shard-lint examples/broken\n${shardLint('.', 'examples/broken')}`),
  comment: () => inScratch(comment),
  map: () => inScratch(map),
  help: () => fenced(shardLint('.', '--help')),
  rules: () =>
    table(
      ['Rule', 'Default', 'Defect'],
      knownRules().map(({ id, severity, docs }) => [`[${id}](rules/${id}.md)`, severity, docs.summary]),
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

rmSync('examples/broken', { recursive: true, force: true });
writeCheckpoint(
  'examples/broken',
  without(awq(llama({ ...WIDE, num_hidden_layers: 4 }), 128), 'model.layers.1.mlp.down_proj.scales'),
  { pointers: true },
);
rmSync(join('examples/broken', shardName(3, 3)));

const HOOKS = '.pre-commit-hooks.yaml';
writeFileSync(
  HOOKS,
  readFileSync(HOOKS, 'utf8').replace(/(?<=&checkpoints ).*/, () => `'${hookPattern()}'`),
);

rmSync('docs/rules', { recursive: true, force: true });
mkdirSync('docs/rules');
for (const rule of knownRules()) writeFileSync(`docs/rules/${rule.id}.md`, rulePage(rule));

for (const file of [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]) {
  const fill = (_, start, name, end) => `${start}\n\n${BLOCKS[name]()}\n\n${end}`;
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace(/^(<!-- generated: (\w+) -->).*?^(<!-- \/generated -->)/gms, fill),
  );
}
