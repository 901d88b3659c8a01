// The least that a checker of a whole folder must do: the floor, and read and parse each other small file.
const { readdirSync, readFileSync } = require('node:fs');

require('./floor.cjs');

const folder = process.argv[2];
for (const name of readdirSync(folder).filter((file) => !file.includes('safetensors'))) {
  const text = readFileSync(`${folder}/${name}`, 'utf8');
  if (name.endsWith('.json')) JSON.parse(text);
}
