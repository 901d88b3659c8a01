import { defineFolderCheck, valueAt } from '../../engine/check.js';
import { CONNECTIONS, type PartField } from '../../expect/connections.js';
import type { Part, Pipeline } from '../../facts/pipeline.js';
import { isUnfetched, unreadFile } from '../../facts/unread.js';
import { asCount, asString } from '../../formats/json/json.js';
import { withoutFlax } from '../../formats/pipeline.js';
import { sumOf } from '../../util/collections.js';
import { otherClassOf, partsCheck } from './part-kinds.js';

/** A part with code of its own can give a field any meaning. */
const isStock = ({ library, hasFolder }: Part): boolean => hasFolder && ['diffusers', 'transformers'].includes(library);

/** One end of a connection, as the part's config has it. The config of another class says nothing of this one's width. */
function endOf(part: Part, { names }: PartField, library: Pipeline['library']) {
  const name = names.find((one) => part.config?.[one] != null) ?? '';
  const value = isStock(part) && !otherClassOf(part, library) ? asCount(part.config?.[name]) : undefined;
  return { part, name, value: value ?? Number.NaN, text: `${name} is ${value} in ${part.name}` };
}

export const partWidths = defineFolderCheck({
  ...partsCheck,
  what: 'the widths of the pipeline’s parts',
  *run({ pipeline: { className = '', slots, parts, library } }) {
    if (!slots) return;
    const endsOf = (field: PartField) =>
      parts.filter(({ name }) => name === field.part).map((part) => endOf(part, field, library));
    // A scheduler that learns the variance takes half of the denoiser's output for it.
    const learnsVariance = parts.some(({ config }) => asString(config?.variance_type)?.startsWith('learned'));
    for (const { pipelines, takes, gives, packed = 1, unless = '' } of CONNECTIONS) {
      const [[taken], given] = [endsOf(takes), gives.flatMap(endsOf)];
      const leftOut = gives.filter((field) => slots.has(field.part) && !endsOf(field).length);
      if (!pipelines.test(withoutFlax(className)) || !taken?.part.file || taken.part.config?.[unless]) continue;
      const unread = [taken, ...given].find(({ part: { file } }) => isUnfetched(file))?.part.file;
      if (unread) yield unreadFile(unread);
      const sum = sumOf(given, ({ value }) => value) / packed;
      if (!taken.value || !sum || sum === taken.value || (learnsVariance && sum === 2 * taken.value)) continue;
      const sources = given.map(({ text }) => text).join(' and ') + (packed > 1 ? `, which unpack to ${sum}` : '');
      yield {
        subject: `${takes.part}.${taken.name}`,
        // The caller may pass in an encoder that is left out, or its embeddings.
        unproven: leftOut.length > 0,
        message: `${taken.text}, but ${sources}, so the pipeline loads and then fails in use`,
        help: 'take these parts from the same model',
        at: valueAt(taken.part.file, taken.name),
      };
    }
  },
});
