import type { Failure } from '../../../formats/template/render/rendering.js';
import type { Slip } from '../../../formats/template/slips.js';
import { shorten } from '../../../util/words.js';

/** What rendering shows to be wrong with a template. */
export interface Fault {
  readonly kind: 'chat' | 'turns' | 'generation prompt' | 'source';
  /** Such as "a chat of one user turn fails". */
  readonly effect: string;
  readonly cause?: string;
  readonly help: string;
  readonly offset?: number;
  /** Set where every ordinary chat is certain to go wrong. */
  readonly always?: 'fails' | 'loads-wrong';
  /** The first release of transformers that has it, unless all do. */
  readonly since?: string;
}

type Blame = Pick<Fault, 'cause' | 'help' | 'offset' | 'since'>;

export const LOOP = 'write each turn, as in {% for message in messages %}{{ message.content }}{% endfor %}';

export const ofSlip = ({ word, meant, uses }: Slip): Blame => ({
  cause: `${word} stands where ${meant} seems meant`,
  help: `write ${meant}`,
  offset: uses[0]?.node.offset,
});

export function ofFailure({ cause, help, offset, since, variable }: Failure): Blame {
  const supply = variable?.endsWith('_token')
    ? `set ${variable} in tokenizer_config.json, or take it out of the template`
    : `give ${shorten(variable ?? '', 40)} a default, unless every caller passes it`;
  return {
    cause,
    offset,
    since,
    help: help ?? (variable ? supply : 'correct the expression, or guard it with {% if %}'),
  };
}
