import { type Lexeme, type Piece, withNewlines } from './scan.js';

// The library's parser is fed from our scan: its own lexer keeps no positions, and differs on white space and escapes.

export interface Token {
  readonly type: string;
  readonly value: string;
  readonly offset?: number;
  /** The offset of the bracket or tag that it stands in. */
  readonly group?: number;
}

/** A name, a string or a stretch of text. Its token holds its number, by which the tree gets its position. */
export interface Word {
  readonly value: string;
  readonly offset?: number;
}

/** The parser takes no test with arguments, so `a is not b(c)` goes to it as a filter with the name "is not b". */
export const TEST = /^is (not )?(.*)/;
/** The names that stand for tags which the parser lacks. No template can spell them. */
export const [GENERATION, INCLUDE] = ['{% generation %}', '{% include %}'];

/** @limit Depth of blocks or brackets in a chat template, past which it is a skip. */
const MAX_NESTING = 60;
const KEYWORD = /^(and|or|not|in|if|else)$/;
const SIGNS = new Map(
  Object.entries({
    OpenParen: '(',
    CloseParen: ')',
    OpenSquareBracket: '[',
    CloseSquareBracket: ']',
    OpenCurlyBracket: '{',
    CloseCurlyBracket: '}',
    Comma: ',',
    Dot: '.',
    Colon: ':',
    Pipe: '|',
    Equals: '=',
    AdditiveBinaryOperator: '+ - ~',
    MultiplicativeBinaryOperator: '* / // %',
    ExponentiationBinaryOperator: '**',
    ComparisonBinaryOperator: '< > <= >= == !=',
  }).flatMap(([type, signs]) => signs.split(' ').map((sign) => [sign, type] as const)),
);
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([0-7]{1,3})|(.))/gs;
const ESCAPED = new Map([...'abfnrtv\\\'"\n'].map((letter, i) => [letter, '\x07\b\f\n\r\t\v\\\'"'.charAt(i)]));

const unquoted = ({ text }: Lexeme): string =>
  withNewlines(text.slice(1, -1)).replace(ESCAPE, (all, byte, unit, point, octal, letter) => {
    if (!letter) return String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number(`0x${byte ?? unit ?? point}`));
    if (/[xuUN\x80-\uffff]/.test(letter)) throw new SyntaxError('an unusual escape');
    return ESCAPED.get(letter) ?? all;
  });

/** All have the same fields, which makes parsing faster. */
const token = (type: string, value: string, offset?: number, group?: number): Token => ({ type, value, offset, group });
const sign = (value: string): Token => token(SIGNS.get(value) ?? value, value);

class Tokens {
  readonly list: Token[] = [];
  readonly words: Word[] = [];
  private blocks = 0;

  private word(type: string, value: string, offset?: number): Token {
    return token(type, String(this.words.push({ value, offset }) - 1));
  }

  private operand(lexeme: Lexeme): Token {
    const { kind, text, offset } = lexeme;
    if (kind === 'name') return this.word('Identifier', text, offset);
    if (kind === 'string') return this.word('StringLiteral', unquoted(lexeme), offset + 1);
    if (!/^\d{1,15}(\.\d+)?$/.test(text)) throw new SyntaxError('an unusual number');
    return token('NumericLiteral', text);
  }

  /** Adds the test whose `is` stands at `at`, and returns the place of its last lexeme. */
  private test(lexemes: readonly Lexeme[], at: number): number {
    const isNegated = lexemes[at + 1]?.text === 'not';
    const last = at + (isNegated ? 2 : 1);
    const [name, next] = [lexemes[last], lexemes[last + 1]];
    this.list.push(sign('|'), this.word('Identifier', `is ${isNegated ? 'not ' : ''}${name?.text}`, name?.offset));
    if (!next || next.kind === 'sign' || /^(and|or|else)$/.test(next.text)) return last;
    this.list.push(sign('('), this.operand(next), sign(')'));
    return last + 1;
  }

  private expression(lexemes: readonly Lexeme[], tagOffset: number): void {
    const groups = [tagOffset];
    for (let at = 0; at < lexemes.length; at++) {
      const lexeme = lexemes[at] as Lexeme;
      const { kind, text, offset } = lexeme;
      const isKeyword = kind === 'name' && lexemes[at - 1]?.text !== '.';
      if (isKeyword && text === 'is') at = this.test(lexemes, at);
      else if (kind === 'sign' || (isKeyword && KEYWORD.test(text))) {
        if ('([{'.includes(text) && groups.push(offset) > MAX_NESTING) throw new SyntaxError('too deep');
        if (')]}'.includes(text)) groups.pop();
        this.list.push(token(SIGNS.get(text) ?? 'Identifier', text, offset, groups.at(-1)));
      } else if (kind === 'string' && lexemes[at - 1]?.kind === 'string') {
        const first = this.words.pop() as Word;
        this.words.push({ ...first, value: first.value + unquoted(lexeme) });
      } else this.list.push(this.operand(lexeme));
    }
  }

  private statement([first, ...rest]: readonly Lexeme[], offset: number): void {
    const tag = first?.text ?? '';
    if (/^(if|for|macro|call|filter|generation)$/.test(tag) && ++this.blocks > MAX_NESTING)
      throw new SyntaxError('too deep');
    if (/^end(?!set)/.test(tag)) this.blocks--;
    if (/^(include|import|from|extends)$/.test(tag)) {
      const call = [this.word('Identifier', INCLUDE, offset), sign('('), sign(')')];
      this.list.push(sign('OpenExpression'), ...call, sign('CloseExpression'));
      return;
    }
    this.list.push(sign('OpenStatement'), token('Identifier', tag.replace('generation', 'filter')));
    if (tag === 'generation') this.list.push(this.word('Identifier', GENERATION, offset));
    this.expression(rest.at(-1)?.text === ':' ? rest.slice(0, -1) : rest, offset);
    this.list.push(sign('CloseStatement'));
  }

  add(piece: Piece): void {
    if (piece.kind === 'text') this.list.push(this.word('Text', piece.text));
    else if (piece.kind === 'statement') this.statement(piece.lexemes, piece.offset);
    else {
      this.list.push(sign('OpenExpression'));
      this.expression(piece.lexemes, piece.offset);
      this.list.push(sign('CloseExpression'));
    }
  }
}

/** Throws on what the parser would misread. */
export function tokensOf(pieces: readonly Piece[]): { list: Token[]; words: Word[] } {
  const tokens = new Tokens();
  for (const piece of pieces) tokens.add(piece);
  return tokens;
}
