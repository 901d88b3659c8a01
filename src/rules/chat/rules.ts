import type { Rule } from '../../engine/check.js';

export const invalidChatTemplate: Rule = {
  id: 'invalid-chat-template',
  severity: 'error',
  docs: {
    summary: 'The chat template fails, or gives a prompt that the model never saw.',
    why: 'A template is compiled at the first chat, so `from_pretrained` succeeds and `apply_chat_template` fails.',
    reports: [
      'What Jinja2 is certain to refuse: an unclosed block, tag or string, an unknown tag, filter or test, a broken expression.',
      "A template with which a chat of one turn fails or lacks the user's words: a misspelt word, a Python `{prompt}` field or a bare name, a call that cannot succeed.",
      'An empty template file, one that is not UTF-8, and under `--require weights` a pointer, which would become the prompt.',
      'As warnings: a later turn that is lost or fails by accident; an `add_generation_prompt` that does nothing; template source in the prompt; a copy in `tokenizer_config.json` that differs from `chat_template.jinja`.',
      'Also as warnings: a fixed or empty prompt; a variable or function that a caller could pass; any fault in a template that only some chats reach; named templates with no `default`; an end-of-turn marker that is no token; a byte-order mark.',
    ],
    allows: [
      'No template at all.',
      'A template that refuses a conversation with `raise_exception`, takes only lists of parts, has roles of its own, or keeps only the last turn.',
      'Whatever the template of an embedder renders.',
    ],
  },
};

export const invalidGenerationConfig: Rule = {
  id: 'invalid-generation-config',
  severity: 'error',
  stage: 'values',
  docs: {
    summary: 'Generation fails, or never stops.',
    why: '`generate` takes its settings and stop ids from `generation_config.json` alone, and ignores the `eos_token` of the tokenizer.',
    reports: [
      'A setting that transformers refuses, such as sampling with `temperature` 0 or `top_k` -1, or a token as text.',
      'Where the folder has a tokenizer: stop ids that are all beyond the embedding, and a chat model with none.',
      'An encoder-decoder with no start id, or one beyond the embedding.',
      'As warnings: a pad id beyond the embedding; Whisper’s language and task tables absent, dropped or of another Whisper.',
      'Invalid JSON, which the loader ignores; an error if the end of a turn is then no stop id.',
      'As a warning, since base models are published so: the end of a turn, or the `eos_token`, is no stop id.',
    ],
    allows: [
      'No `generation_config.json`, unknown keys, and sampling settings without `do_sample`.',
      'Stale ids in `config.json` that `generation_config.json` overrules.',
    ],
  },
};
