import type { Rule } from '../../engine/check.js';

export const invalidChatTemplate: Rule = {
  id: 'invalid-chat-template',
  severity: 'error',
  docs: {
    summary: 'The chat template fails, or gives a prompt that the model never saw.',
    why: 'A template is compiled at the first chat, so `from_pretrained` succeeds and `apply_chat_template` fails.',
    reports: [
      'What Jinja2 is certain to refuse: an unclosed block, tag or string, an unknown tag, filter or test, a broken expression, a method that the sandbox forbids.',
      'An empty template, one that is not UTF-8, and under `--require weights` a pointer, which would become the prompt.',
      'As warnings: the same in a branch or in a template that only some chats reach; named templates with no `default`; an end-of-turn marker that is no token; a byte-order mark.',
    ],
    allows: [
      'No template at all.',
      'A broken template in `tokenizer_config.json` that `chat_template.jinja` overrules.',
      '`raise_exception`: the template is never rendered.',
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
      'Invalid JSON, which the loader ignores; an error if the end of a turn is then no stop id.',
      'As a warning, since base models are published so: the end of a turn, or the `eos_token`, is no stop id.',
    ],
    allows: [
      'No `generation_config.json`, unknown keys, and sampling settings without `do_sample`.',
      'Stale ids in `config.json` that `generation_config.json` overrules.',
    ],
  },
};
