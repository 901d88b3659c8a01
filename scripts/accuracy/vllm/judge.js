// usage: node scripts/accuracy/vllm/judge.js [--vllm RELEASE] [--flags='--max-lora-rank 64'] FOLDER...
// Prints what the real vLLM makes of each folder.
// A model is served with the adapter in its `adapter` folder, and an adapter on the model in its `base` folder.
import { parseArgs } from 'node:util';
import { askVllm } from './ask.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { vllm: { type: 'string', default: '' }, flags: { type: 'string' } },
});
if (!positionals.length) {
  console.error('Name the folders to judge.');
  process.exit(2);
}

const cases = positionals.map((folder) => ({ folder, flags: values.flags }));
for (const [i, { verdict, step, message, place }] of askVllm(`vllm@${values.vllm}`, cases).entries()) {
  console.log([positionals[i], verdict, step, message, place].filter(Boolean).join('\t'));
}
