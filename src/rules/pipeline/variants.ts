import { breaksSomeUses, defineFolderCheck, valueAt } from '../../engine/check.js';
import type { Part } from '../../facts/pipeline.js';
import { namesOf, unique } from '../../util/collections.js';
import { agree, list, shorten } from '../../util/words.js';
import { partsCheck, weightsIn } from './part-kinds.js';

export const variants = defineFolderCheck({
  ...partsCheck,
  what: 'the variants of the pipeline’s weights',
  impacts: [breaksSomeUses('diffusers')],
  *run({ pipeline: { file, parts } }) {
    const variantsOf = (part: Part) => weightsIn(part).map(({ variant }) => variant);
    const only = parts.filter((part) => part.hasFolder && variantsOf(part).length && variantsOf(part).every(Boolean));
    if (!only[0]) return;
    const [variant] = unique(only.flatMap(variantsOf));
    yield {
      subject: 'variant',
      items: namesOf(only),
      message: `${list(only.map(({ name }) => shorten(name, 60)))} ${agree(only.length, 'has', 'have')} only the weights of a variant, so loading fails without variant="${variant}"`,
      help: `take ".${variant}" out of the file names, or tell users to pass it`,
      at: valueAt(file, only[0].name),
    };
  },
});
