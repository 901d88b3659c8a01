import { callErrors } from './calls.js';
import { type Piece, scan, type TemplateError } from './scan.js';
import { structureError } from './structure.js';

/** A chat template, parsed and never rendered. */
export interface Template {
  readonly text: string;
  /** Why Jinja2 fails on it: always or, if `isConditional`, for some conversations. */
  readonly error?: TemplateError & { readonly isConditional?: boolean };
  /** Its blocks and delimiters are sound, but it has syntax that the parser lacks. */
  readonly isPartlyParsed?: boolean;
  /** Its text and strings, in order. */
  readonly literals: readonly string[];
  /** The variables and attributes that it names, such as `eos_token`. */
  readonly names: ReadonlySet<string>;
}

function contentsOf(pieces: readonly Piece[]): Pick<Template, 'literals' | 'names'> {
  const literals: string[] = [];
  const names = new Set<string>();
  for (const piece of pieces) {
    if (piece.kind === 'text') literals.push(piece.text);
    else {
      for (const { kind, text } of piece.lexemes) {
        if (kind === 'string') literals.push(text.slice(1, -1));
        else if (kind === 'name') names.add(text);
      }
    }
  }
  return { literals, names };
}

function offsetOfCall(pieces: readonly Piece[], name: string): number | undefined {
  const lexemes = pieces.flatMap((piece) => (piece.kind === 'text' ? [] : piece.lexemes));
  return lexemes.find(({ text }, i) => text === name && /^([.|]|is|not|filter)$/.test(lexemes[i - 1]?.text ?? ''))
    ?.offset;
}

/**
 * The parser refuses some valid Jinja and gives no positions, so its failure proves nothing:
 * syntax is checked from the delimiters and tags, and its tree shows what the template calls.
 */
export async function parseTemplate(text: string): Promise<Template> {
  const { pieces, error = structureError(pieces) } = scan(text);
  const template = { text, ...contentsOf(pieces) };
  if (error) return { ...template, error };
  const { parse, tokenize } = await import('@huggingface/jinja');
  try {
    const errors = [...callErrors(parse(tokenize(text)))];
    const worst = errors.find(({ isConditional }) => !isConditional) ?? errors[0];
    return { ...template, error: worst && { ...worst, offset: offsetOfCall(pieces, worst.name) } };
  } catch {
    return { ...template, isPartlyParsed: true };
  }
}
