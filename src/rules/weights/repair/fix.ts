import type { Fixing } from '../../../engine/problem.js';
import type { Fact } from '../../../facts/context.js';
import type { GatheredFacts } from '../../../facts/gather.js';
import { indexText } from './index-text.js';
import { lostFields } from './lost-fields.js';
import { planRepair } from './plan.js';

function repairOf(facts: GatheredFacts): Fixing {
  const { checkpoint, index, indexFile } = facts;
  const needsNone = checkpoint.form === 'single' || (checkpoint.form === 'unindexed' && checkpoint.loader === 'other');
  if (needsNone || checkpoint.format === 'gguf') return {};
  const plan = planRepair(facts);
  const refuse = (reason: string): Fixing => ({ refusal: `the index cannot be rebuilt: ${reason}` });
  if ('refusal' in plan) return refuse(plan.refusal);
  if (!plan.changes.length) return {};
  const old = indexFile?.json;
  const text = (): string => indexText(plan, old?.text ?? '', index?.mapKey.length === 0);
  // The fields of an index that is valid JSON are copied as they stand, but for a `metadata` that is no object.
  const loss = old && (old.problems.length || !index?.metadata) && lostFields(old.text, text());
  if (loss) return refuse(loss);
  const edits = [{ op: 'write', file: plan.path, text } as const];
  const title = 'rebuild the index from the shards';
  return { fix: { title, safety: 'safe', edits, details: plan.changes, uncovers: true } };
}

/** The fix that rebuilds the index, or why that would hide damage. It is worked out only for a problem that asks. */
export const indexRepair: Fact<() => Fixing> = ({ facts }) => {
  let repair: Fixing | undefined;
  return () => (repair ??= repairOf(facts));
};
