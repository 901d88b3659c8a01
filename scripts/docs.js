// Writes docs/rules/, examples/broken and the hook's file pattern, and fills each "generated" block of the docs, all
// from the product itself, and then fails on a dead link. It runs after bundle.js, whose compiled modules it reads.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hookPattern } from '../.build/facts/roles.js';
import { BLOCKS } from './docs/blocks.js';
import { writeFirstExample } from './docs/examples.js';
import { deadLinks } from './docs/links.js';
import { rulePages } from './docs/rules.js';
import { writeSettingsSchema } from './docs/settings-schema.js';

function replaceIn(file, pattern, replacer) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, replacer));
}

function emptied(folder) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  return folder;
}

const pages = rulePages();
emptied('docs/rules');
for (const [name, page] of pages) writeFileSync(`docs/rules/${name}.md`, page);

writeFirstExample(emptied('examples/broken'));

writeSettingsSchema();

replaceIn('.pre-commit-hooks.yaml', /(?<=&checkpoints ).*/, () => `'${hookPattern()}'`);

const topics = readdirSync('docs').filter((name) => name.endsWith('.md'));
for (const file of ['README.md', ...topics.map((name) => `docs/${name}`)]) {
  const fill = (_, start, name, end) => `${start}\n\n${BLOCKS[name]()}\n\n${end}`;
  replaceIn(file, /^(<!-- generated: (\w+) -->).*?^(<!-- \/generated -->)/gms, fill);
}

const dead = deadLinks();
if (dead.length) throw new Error(`these links lead nowhere:\n${dead.join('\n')}`);
