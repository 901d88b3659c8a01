// Each module has its own default for tie_word_embeddings, and its own way with a stored head.
import { memberOf } from '../../data/entry.js';
import type { Tying } from '../../data/mlx-lm.js';
import { defineCheck, safeFix, setKey } from '../../engine/check.js';
import { expectationOf } from '../../expect/expectation.js';
import { mlxKeys } from '../../expect/mlx/keys.js';
import { type Learnt, type MlxModel, mlxModel } from '../../expect/mlx/model.js';
import { tensors } from '../../facts/basic.js';
import { valueIn } from '../../formats/json/json.js';
import { parameterName } from '../../tensors/parameters.js';
import type { InRelease } from '../each-release.js';
import { missingComponent } from '../tensors/rules.js';
import { ifNamed, inMlx, isOfOtherPackage, mlxCheck } from './facts.js';

const FIELD = 'tie_word_embeddings';

const keysIn = ({ fields, text }: MlxModel): string[][] => [
  [FIELD],
  ...(text === fields ? [] : [['text_config', FIELD]]),
];

/** Whether the model comes out as transformers builds it. */
function works(tying: Tying | undefined, hasHead: boolean, isTied: boolean): boolean {
  if (hasHead) return tying === 'needs' || tying === 'takes' || (tying === 'drops' && isTied);
  return isTied && tying !== 'needs' && tying !== 'fails';
}

function headProblem(type: Learnt, model: MlxModel, head: string | undefined): InRelease | undefined {
  const { config, fields } = model;
  const keys = keysIn(model);
  const stated = keys.map((key) => valueIn(config.value, key));
  const tying = memberOf(
    type.tying,
    stated.map((value) => (value === undefined ? 'absent' : Boolean(value))).join(' '),
  );
  const isTied = Boolean(fields && expectationOf(type.class, fields, 1).ties.has(type.head));
  // Where the dataclass needs it, it is among the absent fields.
  const isListed = keys.some((key, i) => stated[i] === undefined && type.needs?.includes(key.join('.')));
  if (!tying || isListed || works(tying, head !== undefined, isTied)) return undefined;
  // Stating what transformers does anyway changes nothing there.
  const isSettled = works(memberOf(type.tying, keys.map(() => isTied).join(' ')), head !== undefined, isTied);
  const edits = keys.filter((_, i) => stated[i] !== isTied).map((key) => setKey(config, key, isTied));
  const remedy = `set ${FIELD} to ${isTied}${keys[1] ? ', at the top and in text_config' : ''}`;
  const problem = {
    subject: `mlx ${FIELD}`,
    stage: 'names',
    at: { file: config.path, key: [FIELD] },
    fix: isSettled ? safeFix(remedy, ...edits) : undefined,
  } as const;
  const helpOr = (other: string): string => (isSettled ? remedy : other);
  if (tying === 'fails')
    return {
      ...problem,
      message: `${FIELD} is ${stated.at(-1) ?? 'absent'}`,
      does: 'cannot build the model',
      help: helpOr(`state ${FIELD}`),
    };
  if (head && tying === 'refuses') {
    const other = isTied ? `remove ${head} from the weights` : 'mlx-lm runs this type only with tied embeddings';
    return {
      ...problem,
      message: `${head} is stored, and mlx-lm ties the head of this model`,
      does: 'refuses it',
      help: helpOr(other),
      tensors: [head],
    };
  }
  if (head) {
    const message = `${head} is a head of its own, but mlx-lm ties the head of this model`;
    return {
      ...problem,
      effect: 'loads-wrong',
      unproven: model.isForeign,
      message,
      does: 'drops it',
      help: helpOr('run it with another loader'),
      tensors: [head],
    };
  }
  const lost = {
    ...problem,
    tensors: [type.heads[0] ?? ''],
    explains: [{ about: 'missing' as const, tensors: type.heads }],
  };
  if (tying === 'needs') {
    const other = isTied ? `store a copy of the embedding as ${type.heads[0]}` : 'export again, with the head';
    return {
      ...lost,
      message: `there is no ${type.heads[0]}, and mlx-lm does not tie the head of this model`,
      does: 'refuses the weights',
      help: helpOr(other),
    };
  }
  return {
    ...lost,
    effect: 'loads-wrong',
    // With no word on it, the model may well be tied.
    unproven: !stated.includes(false) || stated.includes(true),
    message: `there is no ${type.heads[0]}, though transformers does not tie the head of this model`,
    does: 'takes the embedding in its place',
    help: `export again with the head or, if the model is tied, set ${FIELD} to true`,
  };
}

export const headInMlx = defineCheck({
  ...mlxCheck,
  rule: missingComponent,
  what: 'the head in mlx-lm',
  needs: { model: mlxModel, tensors, keysOf: mlxKeys, isOfOtherPackage },
  run: ({ model, keysOf, isOfOtherPackage }) =>
    ifNamed(
      isOfOtherPackage,
      inMlx(model, function* ({ learnt }) {
        const keys = keysOf(learnt);
        if (!learnt || keys?.root === undefined) return;
        const problem = headProblem(learnt, model, keys.head && parameterName(keys.head));
        if (problem) yield problem;
      }),
    ),
});
