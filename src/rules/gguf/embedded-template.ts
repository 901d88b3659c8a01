import { breaksSomeUses, defineCheck, type Problem } from '../../engine/check.js';
import { ggufSpecialTokens, ggufTemplate, knownModel } from '../../expect/gguf/facts.js';
import { serverStops } from '../../expect/gguf/server.js';
import { withUsualTokens } from '../../facts/chat-templates.js';
import type { SpecialTokens } from '../../formats/template/markers.js';
import type { Template } from '../../formats/template/template.js';
import type { Tokens } from '../../formats/tokenizer/tokens.js';
import { tokenKey } from '../../formats/weights/gguf/model.js';
import { unique } from '../../util/collections.js';
import { words } from '../../util/words.js';
import { missingStopProblem } from '../chat/missing-stop.js';
import { renderOutcomes, templateProblem } from '../chat/template-problems.js';
import { ggufCheck, stoppedServer } from './shared.js';

const KEY = 'tokenizer.chat_template';
/** llama.cpp stops at these, whatever the keys say. */
const KNOWN_ENDS = `<|eot_id|> <|eom_id|> <|im_end|> <|end|> <|return|> <|call|> <end_of_turn> <|endoftext|> </s> <EOT>
  [EOT] [EOS] <|end_of_text|> <end_of_utterance> <eos> <turn|> <｜end▁of▁sentence｜>`;

function* serverProblems(template: Template, special: SpecialTokens): Iterable<Problem> {
  const stops = serverStops(template, special);
  const [first] = stops;
  if (!first) return;
  const line = template.text.slice(0, first.offset).split('\n').length;
  yield {
    subject: `${KEY} features`,
    ...stoppedServer(`${KEY}${line > 1 ? ` (line ${line})` : ''}`, stops),
    help: 'write that part another way, and set the template with gguf-new-metadata --chat-template-file',
  };
}

export const embeddedTemplate = defineCheck({
  ...ggufCheck,
  what: 'the chat template',
  impacts: [breaksSomeUses('llama.cpp')],
  needs: { gguf: knownModel },
  optional: { template: ggufTemplate },
  *run({ gguf: { model }, template }) {
    if (!template || !model.tokens?.length) return;
    // These are Jinja2's errors. llama.cpp's engine takes more, and the model loads without its template.
    const use = { subject: KEY, label: KEY, loader: 'llama.cpp', isOptional: true } as const;
    const inText = templateProblem(template, use);
    if (inText) yield inText;
    const special = ggufSpecialTokens(model);
    yield* serverProblems(template, withUsualTokens(special));
    yield* renderOutcomes(template, { special: withUsualTokens(special), lacking: [] }, use);
    if (template.error || !special.has('eos_token')) return;
    const tokens: Tokens = { added: new Map(), idOf: (text) => model.idOf(text), textOf: (id) => model.tokenText(id) };
    const ids = [...['eos', 'eot', 'eom'].map((role) => model.tokenId(role)), ...words(KNOWN_ENDS).map(tokens.idOf)];
    const stopIds = unique(ids.filter((id) => id !== undefined));
    const problem = missingStopProblem({ tokens, special, template, stopIds }, `the file as ${tokenKey('eot')}`);
    if (problem) yield problem;
  },
});
