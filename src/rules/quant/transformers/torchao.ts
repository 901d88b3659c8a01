import { defineCheck, fails } from '../../../engine/check.js';
import * as basic from '../../../facts/basic.js';
import { unreadHeaders } from '../../../facts/unread.js';
import { undeclaring } from '../fixes.js';
import { quantization, transformersCheck } from './facts.js';

/** From this release, the metadata is read even if no weight is packed. */
const READS_METADATA = '5.11';

/** torchao describes its tensors in the metadata of the safetensors files, which only its own saving writes. */
export const torchaoMetadata = defineCheck({
  ...transformersCheck,
  what: 'torchao’s metadata',
  appliesTo: ({ format }) => format === 'safetensors',
  needs: { quantization, tensors: basic.tensors, files: basic.files },
  *run({ quantization: { method, file, key }, tensors, files }) {
    if (method !== 'torchao') return;
    const described = files.shards.flatMap(({ header }) => (header ? [Object.keys(header.metadata ?? {})] : []));
    if (described.some((keys) => keys.includes('tensor_names'))) return;
    const unread = unreadHeaders({ files });
    const isRead = !unread;
    const isPacked = tensors.series.some(({ forms, key }) => forms.length || key.endsWith('_qdata'));
    if (isPacked && isRead) {
      yield {
        subject: 'torchao metadata',
        impacts: [fails('transformers', { does: 'cannot put the weights together' })],
        message: 'the weights are packed by torchao, but no file has the metadata that describes them',
        help: 'save the model again with save_pretrained; a tool that rewrites the files must keep their metadata',
        at: { file, key },
      };
    }
    if (isPacked && unread) yield unread;
    // Files with no metadata at all load as plain ones, but nearly every writer adds "format".
    if (isPacked || (isRead && !described.flat().length)) return;
    yield {
      subject: 'plain',
      impacts: [
        fails('transformers', { since: READS_METADATA, does: 'stops with "Invalid torchao safetensors metadata"' }),
      ],
      unproven: !isRead,
      message: 'config.json declares torchao quantization, but the weights are plain',
      help: 'remove the quantization config if the weights were merged or converted; otherwise export again',
      fix: undeclaring(tensors, { path: file }, key),
      at: { file, key },
    };
  },
});
