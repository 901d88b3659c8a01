// The files of a byte-level chat tokenizer, as transformers 4 saves them.

export const CHAT_TEMPLATE = `{% for message in messages %}
{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>' }}
{% endfor %}`;

const FLAGS = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };

/** By name. The added tokens follow `tokens`: <|endoftext|>, <|im_start|>, <|im_end|>, and then `spare`. */
export function chatFiles({ tokens = ['a', 'b', 'ab'], merges = [['a', 'b']], spare = [] } = {}) {
  const added = ['<|endoftext|>', '<|im_start|>', '<|im_end|>', ...spare].map((content, i) => ({
    id: tokens.length + i,
    content,
    ...FLAGS,
  }));
  return {
    'tokenizer.json': {
      version: '1.0',
      added_tokens: added,
      pre_tokenizer: { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true, use_regex: true },
      model: { type: 'BPE', vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges },
    },
    'tokenizer_config.json': {
      added_tokens_decoder: Object.fromEntries(added.map(({ id, ...token }) => [id, token])),
      eos_token: '<|im_end|>',
      pad_token: '<|endoftext|>',
      tokenizer_class: 'PreTrainedTokenizerFast',
    },
    'chat_template.jinja': CHAT_TEMPLATE,
    'generation_config.json': { eos_token_id: added[2].id },
  };
}
