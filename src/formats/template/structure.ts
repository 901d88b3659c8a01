import { shorten, words } from '../../util/words.js';
import type { Lexeme, Piece, TemplateError } from './scan.js';

// Only what Jinja2 is certain to refuse, with the extensions that transformers turns on.

const BLOCKS = new Set(words('if for macro call filter block with autoescape generation'));
/** Each becomes a Python function, which `break` cannot leave. */
const FUNCTIONS = new Set(words('macro call block generation'));
const LONE_TAGS = new Set(words('set print break continue include import from extends'));
const NEEDS_OPERAND = new Set(words('if elif for set macro filter block autoescape'));
const BARE = /^(else|break|continue|generation|end(?!block).*)$/;
/** These tags have words of their own between their operands. */
const WORDY = /^(block|include|import|from|call)$/;
const JOINERS = new Set(words('and or in is if else not recursive'));
const BINARY = /^([*/%~<>=.|]|\/\/|\*\*|[=!<>]=)$/;

const unexpected = ({ text, offset }: Lexeme, after?: Lexeme): TemplateError => ({
  cause: `${shorten(text, 30)} is unexpected${after ? ` after ${shorten(after.text, 30)}` : ''}`,
  help: 'correct the expression; an operator or an operand is missing',
  offset,
});

const misplacedEquals = ({ offset }: Lexeme): TemplateError => ({
  cause: '"=" stands in an expression',
  help: 'compare with "=="',
  offset,
});

/** Two operands in a row, or an operator that lacks one. */
function expressionError(lexemes: readonly Lexeme[]): TemplateError | undefined {
  const isSign = (lexeme: Lexeme | undefined, pattern: RegExp): boolean =>
    lexeme?.kind === 'sign' && pattern.test(lexeme.text);
  let follows: 'operand' | 'operator' | 'either' = 'operator';
  const areCalls: boolean[] = [];
  for (const [i, lexeme] of lexemes.entries()) {
    const { kind, text } = lexeme;
    const before = lexemes[i - 1];
    if (before?.text === '|' && kind !== 'name') return unexpected(lexeme, before);
    // Where an operand is due, Jinja2 reads a joining word as a variable.
    const mayJoin = follows !== 'operator' || text === 'not' || /^(not|,)$/.test(before?.text ?? '');
    if (kind === 'sign') {
      if (/[([{]/.test(text)) areCalls.push(text === '(' && follows !== 'operator');
      else if (/[)\]}]/.test(text)) areCalls.pop();
      else if (text === '=' && areCalls.at(-1) === false) return misplacedEquals(lexeme);
      const isUnpacking = text.startsWith('*') && isSign(before, /[(,]/);
      const lacksLeft = (BINARY.test(text) && !isUnpacking) || text === ',';
      const lacksRight = /[)\]}]/.test(text) && !isSign(before, /[([{,:]/);
      if (text === ';' || (follows === 'operator' && (lacksLeft || lacksRight))) return unexpected(lexeme, before);
      follows = /[)\]}]/.test(text) ? 'operand' : text === ':' ? 'either' : 'operator';
    } else if (kind === 'name' && JOINERS.has(text) && mayJoin && lexemes[i + 1]?.text !== '=') {
      follows = follows === 'either' || text === 'recursive' ? 'either' : 'operator';
    } else {
      const isJoinedString = kind === 'string' && before?.kind === 'string';
      if (follows === 'operand' && !isJoinedString) return unexpected(lexeme, before);
      // A test may take one argument with no brackets: `is divisibleby 2`.
      const isTest = before?.text === 'is' || (before?.text === 'not' && lexemes[i - 2]?.text === 'is');
      follows = isTest ? 'either' : 'operand';
    }
  }
  const last = lexemes.at(-1);
  if (!last || follows !== 'operator' || last.text === ',') return undefined;
  return { cause: `nothing follows ${last.text}`, help: 'complete the expression', offset: last.offset };
}

/** The lexemes outside any bracket. */
function outermost(lexemes: readonly Lexeme[]): Lexeme[] {
  let depth = 0;
  return lexemes.filter(({ text }) => {
    if (/^[([{]$/.test(text)) depth++;
    return /^[)\]}]$/.test(text) ? --depth < 0 : depth === 0;
  });
}

function operandError(tag: string, operands: readonly Lexeme[], offset: number): TemplateError | undefined {
  const [first] = operands;
  if (BARE.test(tag)) {
    if (!first || (first.text === ':' && operands.length === 1)) return undefined;
    const help = tag === 'else' && first.text === 'if' ? 'write {% elif %}' : 'remove the rest of the tag';
    return { cause: `{% ${tag} %} takes nothing, yet ${shorten(first.text, 30)} follows`, help, offset };
  }
  if (!first && (!tag || NEEDS_OPERAND.has(tag))) {
    return { cause: `${tag ? `{% ${tag} %}` : '{{ }}'} is empty`, help: 'complete or remove the tag', offset };
  }
  const assignment = outermost(operands).filter(({ text }) => text === '=')[tag === 'set' ? 1 : 0];
  if (assignment && tag !== 'with') return misplacedEquals(assignment);
  if (/^(set|for)$/.test(tag) && first && /^([Tt]rue|[Ff]alse|[Nn]one)$/.test(first.text)) {
    return { cause: `${first.text} is assigned to`, help: 'choose another name', offset: first.offset };
  }
  if (tag === 'for' && !operands.slice(1).some(({ text }) => text === 'in')) {
    return { cause: '{% for %} lacks its variable or its "in"', help: 'write {% for item in list %}', offset };
  }
  return WORDY.test(tag) ? undefined : expressionError(operands);
}

const TAG_ADVICE = new Map([
  ['do', 'transformers does not enable it: write {% set _ = … %}, and change lists by assignment'],
  ['elseif', 'write {% elif %}'],
]);

/** The first tag that is unknown, malformed, out of place or never closed. */
export function structureError(pieces: readonly Piece[]): TemplateError | undefined {
  const open: { tag: string; offset: number; isInLoop?: boolean; hasElse?: boolean }[] = [];
  for (const piece of pieces) {
    if (piece.kind === 'text') continue;
    const { lexemes, offset } = piece;
    const tag = piece.kind === 'output' ? '' : (lexemes[0]?.text ?? ' ');
    const operands = tag ? lexemes.slice(1) : lexemes;
    const inner = open.at(-1);
    const misplaced = (): TemplateError => ({
      cause: `{% ${tag} %} stands ${inner ? `where {% end${inner.tag} %} is due` : 'outside any block'}`,
      help: inner ? `add {% end${inner.tag} %} before it, or remove it` : 'remove it, or open its block',
      offset,
    });
    if (BLOCKS.has(tag) || (tag === 'set' && !outermost(operands).some(({ text }) => text === '='))) {
      open.push({ tag, offset, isInLoop: tag === 'for' || (inner?.isInLoop && !FUNCTIONS.has(tag)) });
    } else if (tag === 'else' || tag === 'elif') {
      if (!inner || inner.hasElse || !(inner.tag === 'if' || (inner.tag === 'for' && tag === 'else')))
        return misplaced();
      inner.hasElse = tag === 'else';
      if (inner.tag === 'for') inner.isInLoop = open.at(-2)?.isInLoop;
    } else if (tag === 'endset' || (tag.startsWith('end') && BLOCKS.has(tag.slice(3)))) {
      if (open.pop()?.tag !== tag.slice(3)) return misplaced();
    } else if (tag && !LONE_TAGS.has(tag)) {
      return { cause: `there is no tag {% ${shorten(tag, 30)} %}`, help: TAG_ADVICE.get(tag) ?? 'correct it', offset };
    } else if (/^(break|continue)$/.test(tag) && !inner?.isInLoop) {
      const isCutOff = inner && open.some((block) => block.tag === 'for' && !block.hasElse);
      const where = isCutOff ? 'in a block that it cannot leave' : 'outside any loop';
      return {
        cause: `{% ${tag} %} stands ${where}`,
        help: isCutOff ? 'move it out of that block' : 'remove it',
        offset,
      };
    }
    const error = operandError(tag, operands, offset);
    if (error) return error;
  }
  const last = open.at(-1);
  return last && { cause: `{% ${last.tag} %} is never closed`, help: `add {% end${last.tag} %}`, offset: last.offset };
}
