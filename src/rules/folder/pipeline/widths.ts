import { sumOf } from '../../../base/collections.js';
import { type PartField, SEAMS } from '../../../expect/seams.js';
import type { Part, Pipeline } from '../../../folder/pipeline.js';
import { asCount, asString } from '../../../formats/json/json.js';
import { withoutFlax } from '../../../formats/pipeline.js';
import type { Outcome, Problem } from '../../rule.js';
import { unreadSkip } from '../../skips.js';
import { quoted, valueAt } from '../config-values.js';

/** A part with code of its own can give a field any meaning. */
const isStock = ({ library, hasFolder }: Part): boolean => hasFolder && ['diffusers', 'transformers'].includes(library);

export function* seamOutcomes({ className = '', slots, parts }: Pipeline): Iterable<Outcome> {
  if (!slots) return;
  const partOf = ([name]: PartField): Part | undefined => parts.find((part) => part.name === name);
  // A scheduler that learns the variance takes half of the denoiser's output for it.
  const learnsVariance = asString(partOf(['scheduler', ''])?.config?.variance_type)?.startsWith('learned');
  for (const { pipelines, takes, gives, unless = '' } of SEAMS) {
    const fields = [takes, ...gives.filter(partOf)];
    const ends = fields.flatMap((field) => partOf(field) ?? []);
    // Which encoders a pipeline joins cannot be told when a folder is left for the caller to fill.
    const isPartial = gives.some((field) => !partOf(field) && slots.get(field[0]));
    if (!pipelines.test(withoutFlax(className)) || fields.length < 2 || isPartial) continue;
    if (ends.length < fields.length || !ends.every(isStock) || ends[0]?.config?.[unless]) continue;
    const unread = ends.find(({ file }) => file?.standIn && !file.json)?.file;
    if (unread) yield unreadSkip('the widths of the pipeline’s parts', unread);
    const [taken, ...given] = fields.map(([, field], i) => asCount(ends[i]?.config?.[field]) ?? Number.NaN);
    const sum = sumOf(given, Number);
    const file = ends[0]?.file;
    if (!file || !taken || !sum || taken === sum || (learnsVariance && sum === 2 * taken)) continue;
    const sources = fields.slice(1).map(([part, field], i) => `${field} is ${given[i]} in ${part}`);
    yield {
      subject: takes.join('.'),
      // An optional encoder that is left out may be replaced by embeddings from the caller.
      severity: gives.some((field) => !partOf(field) && slots.has(field[0])) ? 'warning' : undefined,
      message: `${takes[1]} is ${taken} in ${takes[0]}, but ${sources.join(' and ')}, so the pipeline loads and then fails in use`,
      help: 'take these parts from the same model',
      at: valueAt(file, takes[1]),
    };
  }
}

/** Pipelines pad every prompt to a CLIP tokenizer's model_max_length. */
export function* promptLengthProblems({ slots, parts }: Pipeline): Iterable<Problem> {
  for (const { name, className, file, config, tokenizer } of slots ? parts : []) {
    if (!className.startsWith('CLIPTokenizer') || !file || !tokenizer || (!config && file.state !== 'absent')) continue;
    const encoder = parts.find((part) => part.name === name.replace('tokenizer', 'text_encoder'));
    if (!encoder?.className.startsWith('CLIPTextModel')) continue;
    const positions = asCount(encoder.config?.max_position_embeddings);
    const length = config?.model_max_length ?? config?.max_len;
    if (typeof length === 'number' && length <= (positions ?? 1e6)) continue;
    yield {
      subject: `${name} length`,
      message: `model_max_length is ${quoted(length)} in ${name}, but every prompt is padded to it${positions ? ` and ${encoder.name} has ${positions} positions` : ''}, so the pipeline fails in use`,
      help: `set model_max_length to ${positions ?? 77} in ${file.name}`,
      at: config ? valueAt(file, 'model_max_length') : undefined,
    };
  }
}
