import { breaksSomeUses, fails, loadsWrong, type Outcome } from '../../engine/check.js';
import type { Location } from '../../engine/report.js';
import type { StoredTemplate } from '../../facts/chat-templates.js';
import type { Template } from '../../formats/template/template.js';

export const placeOf = ({ file, key }: StoredTemplate, offset?: number): Location =>
  key ? { file: file.path, key } : { file: file.path, offset };

interface TemplateUse {
  readonly subject: string;
  /** How a message names it, such as "chat_template.jinja". */
  readonly label: string;
  readonly loader: 'transformers' | 'llama.cpp';
  /** A plain chat works without it. */
  readonly isOptional: boolean;
  at?(offset?: number): Location;
}

const lineOf = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** What is wrong with one template, wherever it is kept. */
export function templateOutcome(
  { text, error, isPartlyParsed }: Template,
  { subject, label, loader, isOptional, at }: TemplateUse,
): Outcome | undefined {
  if (!text.trim()) {
    return {
      subject,
      impacts: [(isOptional ? breaksSomeUses : loadsWrong)(loader)],
      message: `${label} is empty, so every conversation gives an empty prompt`,
      help: 'restore the template, or remove it if this is no chat model',
      at: at?.(),
    };
  }
  if (error) {
    const place = at?.(error.offset);
    const isPlaced = place && 'offset' in place;
    const line = isPlaced || !text.includes('\n') || !error.offset ? '' : ` (line ${lineOf(text, error.offset)})`;
    const effect = error.isConditional ? 'fails for the conversations that reach it' : 'fails on first use';
    return {
      subject,
      impacts: [(isOptional || error.isConditional ? breaksSomeUses : fails)(loader)],
      message: `in ${label}${line}, ${error.cause}, so the template ${effect}`,
      help: error.help,
      at: place,
    };
  }
  if (text.startsWith('\ufeff')) {
    return {
      subject,
      impacts: [breaksSomeUses(loader)],
      message: `${label} starts with a byte-order mark, which becomes the start of every prompt`,
      help: 'save it as UTF-8 without a byte-order mark',
      at: at?.(),
    };
  }
  return isPartlyParsed
    ? { what: `the filters and calls of ${label}`, unread: 'it has syntax that the parser lacks' }
    : undefined;
}
