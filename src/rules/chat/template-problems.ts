import { breaksSomeUses, fails, loadsWrong, type Outcome, type Problem } from '../../engine/check.js';
import type { Location } from '../../engine/report.js';
import { isDefault, type StoredTemplate, type TemplateTokens } from '../../facts/chat-templates.js';
import type { Template } from '../../formats/template/template.js';
import { quoted } from '../../util/words.js';
import { renderFaults } from './faults/index.js';

export const placeOf = ({ file, key }: StoredTemplate, offset?: number): Location =>
  key ? { file: file.path, key } : { file: file.path, offset };

interface TemplateUse {
  readonly subject: string;
  /** How a message names it, such as "chat_template.jinja". */
  readonly label: string;
  readonly loader: 'transformers' | 'llama.cpp';
  /** A plain chat works without it. */
  readonly isOptional: boolean;
  /** It is a value in a JSON file, where "" is a way to say that the model has none. */
  readonly isSetting?: boolean;
  at?(offset?: number): Location;
}

export function storedUse(stored: StoredTemplate): TemplateUse {
  const { name, file, key } = stored;
  const isOptional = !isDefault(stored);
  return {
    subject: key ? `${file.name} ${name}` : file.name,
    label: key ? `the ${isOptional ? quoted(name) : 'chat'} template of ${file.name}` : file.name,
    loader: 'transformers',
    isOptional,
    isSetting: !!key,
    at: (offset) => placeOf(stored, offset),
  };
}

/** The label, with the line where the finding's own place cannot show it. */
function labelAt({ text }: Template, { label, at }: TemplateUse, offset?: number): string {
  const place = at?.(offset);
  if ((place && 'offset' in place) || !text.includes('\n') || !offset) return label;
  return `${label} (line ${text.slice(0, offset).split('\n').length})`;
}

/** What is wrong with the text of one template, wherever it is kept. */
export function templateProblem(template: Template, use: TemplateUse): Problem | undefined {
  const [{ text, error }, { subject, label, loader, isOptional, isSetting, at }] = [template, use];
  if (!text.trim()) {
    return {
      subject,
      impacts: [(isOptional || isSetting ? breaksSomeUses : loadsWrong)(loader)],
      message: `${label} is empty, so every conversation gives an empty prompt`,
      help: 'restore the template, or remove it if this is no chat model',
      at: at?.(),
    };
  }
  if (error) {
    return {
      subject,
      impacts: [(isOptional ? breaksSomeUses : fails)(loader)],
      message: `in ${labelAt(template, use, error.offset)}, ${error.cause}, so the template fails on first use`,
      help: error.help,
      at: at?.(error.offset),
    };
  }
  if (!text.startsWith('\ufeff')) return undefined;
  return {
    subject,
    impacts: [breaksSomeUses(loader)],
    message: `${label} starts with a byte-order mark, which becomes the start of every prompt`,
    help: 'save it as UTF-8 without a byte-order mark',
    at: at?.(),
  };
}

/** What is wrong with the prompts of a template that compiles. */
export function* renderOutcomes(
  template: Template,
  { special, lacking }: TemplateTokens,
  use: TemplateUse,
): Iterable<Outcome> {
  if (template.error || !template.text.trim()) return;
  const { faults, unsure } = renderFaults(template, special, lacking);
  for (const { kind, cause, effect, help, offset, always, since } of faults) {
    const impact = use.isOptional || !always ? breaksSomeUses : always === 'fails' ? fails : loadsWrong;
    const label = labelAt(template, use, offset);
    const isOfRelease = since && use.loader === 'transformers';
    if (since && !isOfRelease) continue;
    const told = cause ? `in ${label}, ${cause}` : `with ${label}`;
    yield {
      subject: `${use.subject} ${kind}`,
      impacts: [impact(use.loader, isOfRelease ? { since, does: 'refuses it' } : undefined)],
      message: isOfRelease ? told : `${told}, ${cause ? 'so ' : ''}${effect}`,
      help,
      at: use.at?.(offset),
    };
  }
  if (unsure) yield { what: `what ${use.label} renders`, unread: unsure };
}
