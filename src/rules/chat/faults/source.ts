import { type Chats, conversationsIn } from '../../../formats/template/conversations.js';
import { shorten } from '../../../util/words.js';
import type { Fault } from './fault.js';

/** A tag that lacks a brace or stands in a string, or a field of Python's format. */
const SOURCE = /\{\{?[-+]? ?([A-Za-z_]\w{0,40})[^{}\n]{0,80}\}\}?|\{%[^{}\n]{0,80}|[^{}\n]{0,40}%\}/g;

export function sourceFault({ template, special, form, render }: Chats): Fault | undefined {
  const { prompt = '' } = render(conversationsIn(form)['one user turn']);
  if (!/[{}]/.test(prompt) || /\{%[-+]?\s*raw/.test(template.text)) return undefined;
  const variables = new Set(template.uses.flatMap(({ role, node }) => (role === 'bound' ? node.value : [])));
  for (const [source, name] of prompt.slice(0, 100_000).matchAll(SOURCE)) {
    const isGiven = name && (special.has(name) || /^(messages|[be]os_token)$/.test(name));
    const isTag = /\{\{|\}\}/.test(source);
    if (name ? !isGiven && !(isTag && variables.has(name)) : !/\b(end)?(if|for|set)\b/.test(source)) continue;
    const offset = template.text.indexOf(source);
    // With one brace too few, the token that the tag was to write is in no prompt.
    const token = name && /^\{[^{].*\}\}$/.test(source) ? special.get(name) : undefined;
    const isLost = token !== undefined && !prompt.includes(token);
    return {
      kind: 'source',
      cause: `${shorten(source.trim(), 60)} is taken as plain text`,
      effect: isLost ? `every prompt has it in place of ${shorten(token, 40)}` : 'it is in the prompt',
      help: 'write it as a tag of its own, with {{ }} or {% %}, outside any string',
      offset: offset < 0 ? undefined : offset,
      always: isLost ? 'loads-wrong' : undefined,
    };
  }
  return undefined;
}
