// What a `.bin` shard and a GGUF file cost over the network.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { llama, WIDE } from '../checkpoints.js';
import { startHub } from '../hub-stand-in.js';
import { ggufFile, ggufLlama, sizeOf, torchFile, writeSparse } from '../weight-files.js';
import { CLI } from './measure.js';
import { digits, ratio, under } from './rows.js';

const kb = (bytes) => `${digits(bytes / 1e3)} kB`;
const gb = (chunks) => `${(sizeOf(chunks) / 1e9).toFixed(1)} GB`;

/** Lints a folder on a Hub stand-in. Gives all the bytes moved, and the requests for `name`, with its redirects. */
async function traffic(folder, name) {
  const hub = await startHub(folder);
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, '--format', 'json', 'hf://org/model'], {
    env: { HF_ENDPOINT: hub.url, HF_HOME: folder },
  }).finally(hub.close);
  if (JSON.parse(stdout).checkpoints[0].headersRead !== 1) throw new Error(`${name} was not read`);
  return { bytes: hub.bytesSent(), requests: hub.requests.filter(({ path }) => path === name).length };
}

export const WEIGHT_FORMATS = {
  async *torch(folder) {
    const { config, tensors } = llama({ ...WIDE, num_hidden_layers: 7 });
    const chunks = torchFile(tensors);
    writeSparse(join(folder, 'pytorch_model.bin'), chunks);
    writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
    const { bytes } = await traffic(folder, 'pytorch_model.bin');
    yield [`A \`.bin\` file of ${gb(chunks)} on a Hub stand-in: bytes moved`, ...under(bytes, kb, 1e6)];
  },
  async *gguf(folder) {
    const chunks = ggufFile(ggufLlama({ blocks: 32, width: 4096, inner: 14336, tokens: 150_000 }));
    writeSparse(join(folder, 'model.gguf'), chunks);
    const { bytes, requests } = await traffic(folder, 'model.gguf');
    const name = `A GGUF file of ${gb(chunks)} with 150,000 tokens on a Hub stand-in`;
    yield [`${name}: bytes moved against its header`, ...ratio(bytes, chunks[0].length, kb, 1.5)];
    yield ['The same: requests for it, redirects included', ...under(requests, digits, 8)];
  },
};
