// How the cost grows with the number of models in a repository.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { llama, shardName, without, writeCheckpoint } from '../checkpoints.js';
import { commitAll } from './git.js';
import { CLI, medians, runAction } from './measure.js';
import { digits, ms, ratio, under } from './rows.js';

const numbers = (length) => Array.from({ length }, (_, i) => i);

/** The times of a run over `count` things and over a tenth of them. `write` returns the arguments for one. */
function tenfold(folder, count, write) {
  const commands = [count, count / 10].map((some) => [CLI, ...write(join(folder, `${some}`), some)]);
  return ratio(...medians(commands, folder, 3), ms, 11);
}

export const MANY_MODELS = {
  *ignores(folder) {
    const holed = without(llama(), 'layers.1.mlp.up_proj');
    function write(root, count) {
      for (const i of numbers(count)) writeCheckpoint(join(root, `model-${i}`), holed, { pointers: true });
      const ignore = numbers(count).map((i) => ({ path: `${count}/model-${i}`, reason: 'pruned' }));
      writeFileSync(join(root, 'settings.json'), JSON.stringify({ ignore }));
      return [root, '--settings', join(root, 'settings.json')];
    }
    yield ['2,000 checkpoints, each with an ignore entry, against 200: time', ...tenfold(folder, 2000, write)];
  },
  *indexes(folder) {
    function write(root, count) {
      for (const i of numbers(count)) {
        const nameOf = (number, total) => shardName(number, total, `model.v${i}`);
        writeCheckpoint(root, llama(), { pointers: true, index: `model.safetensors.index.v${i}.json`, nameOf });
      }
      return [root];
    }
    yield ['500 indexes in one folder against 50: time', ...tenfold(folder, 500, write)];
  },
  *staged(folder) {
    const write = (config) => {
      for (const i of numbers(500)) writeCheckpoint(join(folder, `model-${i}`), llama(config), { pointers: true });
    };
    write({});
    const git = commitAll(folder);
    write({ vocab_size: 512 });
    git('add', '--all');
    const times = medians(
      [
        [CLI, 'hook'],
        [CLI, '--staged'],
      ],
      folder,
      5,
    );
    yield ['A commit that changes 500 checkpoints: time of `hook` against `--staged`', ...ratio(...times, ms, 1.3)];
  },
  *partial(folder) {
    const [origin, clone] = [join(folder, 'origin'), join(folder, 'clone')];
    for (const i of numbers(16))
      writeCheckpoint(join(origin, `model-${i}`), llama({ vocab_size: 100 + i }), { pointers: true, shards: 8 });
    const git = commitAll(origin);
    git('config', 'uploadpack.allowFilter', 'true');
    git('clone', '--quiet', '--filter=blob:none', '--sparse', pathToFileURL(origin).href, clone);
    // Each fetch leaves one pack.
    const packs = () => readdirSync(join(clone, '.git/objects/pack')).filter((name) => name.endsWith('.pack')).length;
    const before = packs();
    runAction(clone);
    yield [
      'The Action on a partial clone that lacks 160 files of 16 checkpoints: fetches',
      ...under(packs() - before, digits, 5),
    ];
  },
};
