import type { Outcome } from '../../engine/check.js';
import type { Location } from '../../engine/report.js';
import type { Template } from '../../formats/template/template.js';

interface TemplatePlace {
  /** How a message names it, such as "chat_template.jinja". */
  readonly label: string;
  /** The place of a fault, given its offset in the template. */
  at(offset?: number): Location | undefined;
  /** It serves only the callers that ask for it by name. */
  readonly isOptional?: boolean;
}

const lineOf = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** What is wrong with one template, wherever it is kept. */
export function* templateProblems(template: Template, { label, at, isOptional }: TemplatePlace): Iterable<Outcome> {
  const { text, fault, isPartlyParsed } = template;
  const severity = isOptional || fault?.isConditional ? 'warning' : 'error';
  if (!text.trim()) {
    yield {
      subject: label,
      severity,
      message: `${label} is empty, so every conversation gives an empty prompt`,
      help: 'restore the template, or remove it if this is no chat model',
      at: at(),
    };
  } else if (fault) {
    const place = at(fault.offset);
    const isPlaced = place && 'offset' in place;
    const line = isPlaced || !text.includes('\n') || !fault.offset ? '' : ` (line ${lineOf(text, fault.offset)})`;
    const effect = fault.isConditional ? 'fails for the conversations that reach it' : 'fails on first use';
    yield {
      subject: label,
      severity,
      message: `in ${label}${line}, ${fault.cause}, so the template ${effect}`,
      help: fault.help,
      at: place,
    };
  } else if (text.startsWith('\ufeff')) {
    yield {
      subject: label,
      severity: 'warning',
      message: `${label} starts with a byte-order mark, which becomes the start of every prompt`,
      help: 'save it as UTF-8 without a byte-order mark',
      at: at(),
    };
  } else if (isPartlyParsed) {
    yield { unread: `the filters and calls of ${label}: it has syntax that the parser lacks` };
  }
}
