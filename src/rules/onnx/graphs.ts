import { type Description, defineFolderCheck, fails } from '../../engine/check.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type OnnxGraph, onnxFiles } from '../../facts/onnx.js';
import { unreadFile } from '../../facts/unread.js';
import { LIMITS } from '../../formats/limits.js';
import { describeDamage } from '../../formats/weights/damage.js';
import { groupBy } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { byteSize } from '../../util/words.js';
import { onnxImpacts, unusable } from './files.js';
import { invalidOnnx } from './rules.js';

function refusalOf({ file, model }: OnnxGraph, checkpoint: Checkpoint): Description | undefined {
  const { size = 0 } = file;
  if (size > LIMITS.onnxBytes) {
    return {
      message: `is ${byteSize(size)}, and a protocol buffer ends at 2 GiB`,
      help: 'export it again with its weights as external data',
    };
  }
  if (!model?.damage) return unusable(file, checkpoint);
  return { message: describeDamage(model.damage), help: 'copy or download it again, or export it anew' };
}

export const onnxGraphs = defineFolderCheck({
  rule: invalidOnnx,
  what: 'ONNX graphs and their external data',
  impacts: [fails('any')],
  needs: { onnxFiles },
  *run({ checkpoint, onnxFiles: { graphs } }) {
    const all = graphs.map((graph) => ({ ...graph, refusal: refusalOf(graph, checkpoint) }));
    // Variants that are all pointers, or all empty, have one cause.
    for (const [{ file, refusal }, ...others] of groupBy(all, ({ refusal }) => refusal?.message).values()) {
      if (!refusal) continue;
      const likewise = others.length ? `; likewise ${nameList(others.map(({ file }) => file.name))}` : '';
      yield {
        subject: file.name,
        items: [file.name, ...others.map((other) => other.file.name)],
        impacts: onnxImpacts(checkpoint),
        message: `${file.name} ${refusal.message}, so ONNX Runtime refuses it${likewise}`,
        help: refusal.help,
        at: { file: file.path },
      };
    }
    const unread = all.find(({ model, refusal }) => !model && !refusal)?.file;
    if (unread?.standIn === 'Git LFS' && !unread.fault)
      yield { unread: 'LFS pointers stand in for the graphs', remedy: { code: 'fetch', what: 'headers' } };
    else if (unread) yield unreadFile(unread);
    for (const [why, some] of groupBy(all, ({ model }) => model?.unfinished))
      if (why) yield { what: `the later tensors of ${nameList(some.map(({ file }) => file.name))}`, unread: why };
  },
});
