import { serverLacks } from '../../data/gguf.js';
import { chatsWith, QUESTION, variablesOf } from '../../formats/template/conversations.js';
import type { Features } from '../../formats/template/features.js';
import type { SpecialTokens } from '../../formats/template/markers.js';
import type { Template } from '../../formats/template/template.js';

export interface ServerStop {
  /** Such as "the filter count on a list". */
  readonly feature: string;
  readonly offset?: number;
}

const WORDS: readonly (readonly [RegExp, string])[] = [
  [/^tag (.*)/, '{% $1 %}'],
  [/^sign (.*)/, '"$1"'],
  [/^operator (\w+) (.*) (\w+)$/, '"$2" between $1 and $3 values'],
  [/^(filter|test|method) (\w+) of (\w+)$/, 'the $1 $2 on $3 values'],
  [/^chained/, 'a chained'],
  [/^/, 'the '],
];

function inWords(name: string): string {
  const [pattern, text] = WORDS.find(([one]) => one.test(name)) as (typeof WORDS)[number];
  return name.replace(pattern, text);
}

/** What of a template, which Jinja2 takes, makes llama-server exit at its start or refuse a chat of one turn. */
export function serverStops(template: Template, special: SpecialTokens): ServerStop[] {
  if (template.error) return [];
  const { anywhere, reached } = serverLacks();
  const met: Features = new Map();
  // The server passes parts to a template that needs them, and leaves out `tools`.
  const form = { hasParts: chatsWith(template, special).form?.hasParts, variables: { enable_thinking: true } };
  const chat = { turns: [QUESTION], form, addsGenerationPrompt: true };
  const { tools: _tools, documents: _documents, ...variables } = variablesOf(chat, special);
  template.render(variables, met);
  return [
    ...[...template.features()].filter(([name]) => anywhere.includes(name)),
    ...[...met].filter(([name]) => reached.includes(name)),
  ].map(([name, offset]) => ({ feature: inWords(name), offset }));
}
