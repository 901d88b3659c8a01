import { defineCheck, fails } from '../../engine/check.js';
import { gguf } from '../../expect/gguf/facts.js';
import { headers } from '../../facts/basic.js';
import type { Header } from '../../formats/weights/format.js';
import { CONVERT, ggufCheck } from './shared.js';

const MAX_AXES = 4;
const MAX_NAME_BYTES = 63;
const FOR_LLAMA_CPP = ['clip', 'controlvector'];

function refusalOf({ keys, names, layouts }: Header): string | undefined {
  if (keys?.has('')) return 'a key has no name';
  const long = names.find((name) => Buffer.byteLength(name) > MAX_NAME_BYTES);
  if (long) return `the name ${long} has more than ${MAX_NAME_BYTES} bytes`;
  const deep = layouts.findIndex(({ shape }) => shape.length > MAX_AXES);
  return deep < 0 ? undefined : `${names[deep]} has more than ${MAX_AXES} axes`;
}

/** Other programs that use the format have readers of their own, which take more. */
export const readerLimits = defineCheck({
  ...ggufCheck,
  what: "the limits of ggml's reader",
  impacts: [fails('llama.cpp', { does: 'cannot read the file' })],
  needs: { gguf, headers },
  *run({ gguf: { model, architecture }, headers }) {
    if (!architecture && !FOR_LLAMA_CPP.includes(model.architecture)) return;
    for (const { name, header } of headers) {
      const message = refusalOf(header);
      if (message) return yield { subject: 'reader', message, help: CONVERT, at: { shard: name } };
    }
  },
});
