import { breaksSomeUses, defineFolderCheck } from '../../engine/check.js';
import { modelCard } from '../../facts/model-card.js';
import type { CardValue } from '../../formats/front-matter.js';
import { quoted } from '../../util/words.js';
import { invalidModelCard } from './rules.js';

const REFUSED = 'so the Hub refuses the upload';

const isPath = (value: unknown): boolean =>
  typeof value === 'string' && /^([/~]|\.\.?([/\\]|$)|[a-z]:[/\\])/i.test(value);

/** The Hub's rules for a name, as `validate_repo_id` of huggingface_hub states them. */
function isRepositoryId(value: string): boolean {
  const parts = value.split('/');
  const isName = (part: string): boolean => /^\w([\w.-]{0,94}\w)?$/.test(part) && !/--|\.\./.test(part);
  return parts.length <= 2 && parts.every(isName) && !value.endsWith('.git');
}

const FIELDS = [
  {
    key: 'base_model',
    what: 'model',
    isRefused: (value: unknown) => typeof value === 'string' && !isRepositoryId(value),
  },
  { key: 'datasets', what: 'dataset', isRefused: isPath },
];

export const cardMetadata = defineFolderCheck({
  rule: invalidModelCard,
  what: 'the model card',
  impacts: [breaksSomeUses('any')],
  needs: { modelCard },
  *run({ modelCard: { file, frontMatter } }) {
    const { name, path, misencoded } = file;
    if (!frontMatter) {
      const message = `${name} ${misencoded?.replace(/, and .*/, '')}, so huggingface_hub cannot upload it`;
      return yield { subject: 'encoding', message, help: 'save it as UTF-8', at: { file: path } };
    }
    const { fault, isDoubtful, start, valuesAt } = frontMatter;
    const place = ({ offset, length }: Pick<CardValue, 'offset' | 'length'>) => ({
      file: path,
      offset: start + offset,
      length,
    });
    if (isDoubtful) yield { unread: 'its front matter is not strict YAML' };
    if (fault) {
      yield {
        subject: 'syntax',
        message: `the front matter of ${name} ${fault.cause}, ${REFUSED}`,
        help: "write each line as `key: value`, indent with spaces, and put such values in 'single quotes'",
        at: place({ ...fault, length: 1 }),
      };
    }
    for (const { key, what, isRefused } of FIELDS) {
      const wrong = valuesAt(key).find(({ value }) => isRefused(value));
      if (!wrong) continue;
      yield {
        subject: key,
        message: `${key} names ${quoted(wrong.value)}, which is ${isPath(wrong.value) ? 'a local path' : `no ${what} id`}, ${REFUSED}`,
        help: `write the id that the ${what} has on the Hub, as owner/name, or remove it`,
        at: place(wrong),
      };
    }
  },
});
