// The files of docs/rules/: what `explain` prints, with links and an example, and an index.
import { join } from 'node:path';
import { docsOf, rulePage } from '../../.build/report/rule-page.js';
import { table } from '../../.build/report/rule-tables.js';
import { knownRules } from '../../.build/rules/known.js';
import { EXAMPLES } from './examples.js';
import { inScratch, transcript } from './run.js';

const IDS = knownRules().map(({ id }) => id);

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

/** A page is also read in a terminal, so it names another rule or a page of the manual with no link. */
const linked = (page) =>
  page
    .replace(/`([a-z-]+)`/g, (code, id) => (IDS.includes(id) ? `[${code}](${id}.md)` : code))
    .replace(/`docs\/(\w+)\.md`/g, '[the $1](../$1.md)');

const index = () => `# Rules

\`shard-lint explain RULE\` prints a rule's page. To find the rule for a loader's error message, search this folder for a few words of it. In a quoted message, … stands for a name or a number.

A single finding may be more or less severe than its rule's default, and the [settings](../reference.md) override both. A *skip* is a check that could not be made: the report lists it under "Not checked".

${table(
  ['Rule', 'Default', 'Defect'],
  knownRules().map((rule) => [`[${rule.id}](${rule.id}.md)`, rule.severity, docsOf(rule).summary]),
)}
`;

/** By file name, without the extension. */
export const rulePages = () => [
  ['README', index()],
  ...knownRules().map((rule) => [rule.id, `${linked(rulePage(rule))}\n${exampleOf(rule.id)}`]),
];
