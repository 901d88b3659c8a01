// Asks the pinned transformers 5 and 4 for the tables in src/generated/transformers-*.ts.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { askPython, ROOT } from '../environments.js';

const ask = (version, module, input) =>
  askPython(`transformers${version}`, `libraries.${module}`, [], { input: `${JSON.stringify(input)}\n` })[0];

const five = ask(5, 'five', ask(4, 'four', null));
const four = ask(4, 'four', five);

const isEmpty = (value) => !value || (typeof value === 'object' && !Object.keys(value).length);
const compact = (facts) => Object.fromEntries(Object.entries(facts).filter(([, value]) => !isEmpty(value)));

/** One line a key, in one string, so that a run pays only for the lines that it looks up. */
function table(name, about, entries) {
  const lines = entries.map(([key, value]) => (isEmpty(value) ? key : `${key} ${JSON.stringify(value)}`));
  return `/** ${about} */\nexport const ${name} = \`\n${lines
    .sort()
    .join('\n')
    .replace(/[\\`$]/g, '\\$&')}\n\`;\n`;
}
const names = (name, about, keys) =>
  table(
    name,
    about,
    keys.map((key) => [key]),
  );
const compacted = (facts) => Object.entries(facts).map(([key, value]) => [key, compact(value)]);

function write(major, { version }, tables) {
  const heading = `// Written by \`npm run libraries\` from transformers ${version}.\n`;
  writeFileSync(join(ROOT, `src/generated/transformers-${major}.ts`), [heading, ...tables].join('\n'));
}

const { tokenizerOfType, forcedTypes, causalTypes, imageTypes, audioTypes } = five;
const types = new Set([...Object.keys(tokenizerOfType), ...causalTypes, ...imageTypes, ...audioTypes]);
const inputsOf = (type) => ({
  tokenizer: tokenizerOfType[type]?.replace(/Fast$/, ''),
  isForced: forcedTypes.includes(type),
  text: type in tokenizerOfType || causalTypes.includes(type),
  image: imageTypes.includes(type),
  audio: audioTypes.includes(type),
});

write(5, five, [
  names('CLASSES_5', 'Tokenizers, processors and feature extractors.', five.classes),
  table('TOKENIZERS', 'Each is a `TokenizerClass`.', compacted(five.tokenizers)),
  table(
    'INPUTS',
    'By model type, its `Inputs`.',
    [...types].map((type) => [type, compact(inputsOf(type))]),
  ),
]);
write(4, four, [
  names('CLASSES_4', 'Tokenizers, processors and feature extractors.', four.classes),
  table('TYPES_4', 'By model type, its `TypeIn4`.', compacted(four.types)),
]);
