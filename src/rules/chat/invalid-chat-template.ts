import { type Outcome, oncePerFolder } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import type { Location } from '../../engine/report.js';
import { chatTemplates, type StoredTemplate } from '../../facts/chat-templates.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { LIMITS } from '../../formats/limits.js';
import { turnEndOf, writes } from '../../formats/template/markers.js';
import type { Template } from '../../formats/template/template.js';
import { byteSize, list, quoted, shorten } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { fileOutcomes } from '../small-files.js';
import { invalidChatTemplate } from './rules.js';
import { templateProblems } from './template-problems.js';

const isPlain = ({ name }: StoredTemplate): boolean => name === 'default' || name === 'processor';

const placeOf = ({ file, key }: StoredTemplate, offset?: number): Location =>
  key ? { file: file.path, key } : { file: file.path, offset };

function* storedProblems(stored: StoredTemplate, checkpoint: Checkpoint): Iterable<Outcome> {
  const { name, file, key, value, template } = stored;
  const label = key ? `the ${isPlain(stored) ? 'chat' : quoted(name)} template of ${file.name}` : file.name;
  const isOptional = !isPlain(stored);
  // The tokenizer and the processor answer for their own JSON files.
  if (!key || file.name === 'chat_template.json')
    yield* fileOutcomes(file, checkpoint, 'the chat template', value !== undefined);
  if (template) yield* templateProblems(template, { label, isOptional, at: (offset) => placeOf(stored, offset) });
  else if (value !== undefined) {
    const isLong = typeof value === 'string';
    yield {
      subject: label,
      message: `${label} is ${isLong ? `longer than the limit of ${byteSize(LIMITS.templateBytes)}` : 'not a text, so the loader refuses it'}`,
      help: 'write chat_template as one string, or as a list of { "name": …, "template": … }',
      at: placeOf(stored),
    };
  }
}

/** A template whose end of turn is split into ordinary tokens was written for another vocabulary. */
function* foreignMarker(stored: StoredTemplate, template: Template, { tokens, special }: Tokenizer): Iterable<Problem> {
  const end = turnEndOf(template, special);
  const eos = special.get('eos_token');
  if (end === undefined || tokens.size === undefined || tokens.idOf(end) !== undefined) return;
  if (eos && writes(template, eos, special)) return;
  yield {
    subject: 'markers',
    severity: 'warning',
    message: `the chat template ends a turn with ${quoted(end)}, which is no token of this tokenizer, so the model reads it as plain text and never stops at it`,
    help: 'use the template that the model was trained with',
    at: placeOf(stored, Math.max(template.text.indexOf(end), 0)),
  };
}

export const invalidChatTemplateCheck = legacyCheck({
  rule: invalidChatTemplate,
  needs: [],
  asks: { chatTemplates, tokenizer },
  appliesTo: oncePerFolder,
  *check({ checkpoint, chatTemplates, tokenizer }) {
    for (const stored of chatTemplates) yield* storedProblems(stored, checkpoint);
    const [first] = chatTemplates;
    const plain = chatTemplates.find(isPlain);
    if (plain?.template && tokenizer) yield* foreignMarker(plain, plain.template, tokenizer);
    if (first && !plain) {
      yield {
        subject: 'default',
        severity: 'warning',
        message: `the chat templates are named ${shorten(list(chatTemplates.map(({ name }) => quoted(name))), 200)}; with none named "default", a plain chat fails`,
        help: first.key ? 'name one of them "default"' : 'add chat_template.jinja, which is the default',
        at: placeOf(first),
      };
    }
  },
});
