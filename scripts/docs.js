// Writes docs/rules/, examples/broken and the hook's file pattern, and fills each "generated" block of the docs, all
// from the product itself. It runs after bundle.js, whose compiled modules it reads.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hookPattern } from '../.build/facts/roles.js';
import { rulePage } from '../.build/report/rule-page.js';
import { knownRules } from '../.build/rules/pages.js';
import { BLOCKS } from './docs/blocks.js';
import { EXAMPLES, writeFirstExample } from './docs/examples.js';
import { inScratch, transcript } from './docs/run.js';
import { writeSettingsSchema } from './docs/settings-schema.js';

/** A rule's example, which must give that rule's findings and no others. */
function exampleOf(id) {
  if (!EXAMPLES[id]) throw new Error(`${id} has no example: add one to scripts/docs/examples.js`);
  const { broken, build, args = ['model'] } = EXAMPLES[id];
  const output = inScratch((root) => {
    build(join(root, 'model'), root);
    return transcript(root, ...args);
  });
  const found = output.match(/(?<=^(error|warning)\[)[^\]]+/gm);
  if (!found?.every((rule) => rule === id))
    throw new Error(`the example of ${id} must give that rule alone:\n${output}`);
  return `## Example\n\n${broken}\n\n${output}\n`;
}

function replaceIn(file, pattern, replacer) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, replacer));
}

function emptied(folder) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  return folder;
}

const pages = knownRules().map((rule) => [rule.id, `${rulePage(rule)}\n${exampleOf(rule.id)}`]);
emptied('docs/rules');
for (const [id, page] of pages) writeFileSync(`docs/rules/${id}.md`, page);

writeFirstExample(emptied('examples/broken'));

writeSettingsSchema();

replaceIn('.pre-commit-hooks.yaml', /(?<=&checkpoints ).*/, () => `'${hookPattern()}'`);

const topics = readdirSync('docs').filter((name) => name.endsWith('.md'));
for (const file of ['README.md', ...topics.map((name) => `docs/${name}`)]) {
  const fill = (_, start, name, end) => `${start}\n\n${BLOCKS[name]()}\n\n${end}`;
  replaceIn(file, /^(<!-- generated: (\w+) -->).*?^(<!-- \/generated -->)/gms, fill);
}
