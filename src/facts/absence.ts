import type { Source } from '../sources/source.js';
import type { Fact, Inquiry } from './context.js';
import { checkpointsIn, hasWeights } from './discover.js';
import { configNameOf } from './file-names.js';

/** Half of a model is not there: its weights, or its config. */
export interface Absence {
  /** The file that the loader looks for. */
  readonly name: string;
  /** What shows that it is not left out on purpose. */
  readonly proof?: 'deleted' | 'unstaged' | 'required' | 'named';
  /** The files that the disk has of it, when the git index is judged. */
  readonly unstaged?: readonly string[];
}

async function evidenceOf(
  { folder, circumstances: { previous, workTree, require } }: Inquiry,
  partAmong: (names: readonly string[]) => string[],
): Promise<Omit<Absence, 'name'>> {
  const partIn = async (tree?: Source): Promise<string[]> => partAmong((await tree?.list(folder.path))?.files ?? []);
  const unstaged = await partIn(workTree);
  if (unstaged.length) return { proof: 'unstaged', unstaged };
  if ((await partIn(previous)).length) return { proof: 'deleted' };
  return require === 'weights' ? { proof: 'required' } : {};
}

export const absentConfig: Fact<Absence | undefined> = async (inquiry) => {
  const { checkpoint, files } = inquiry.facts;
  const name = configNameOf(inquiry.located.naming?.stem ?? '');
  const hasWeights = files.shards.some(
    ({ state, isWithheld }) => state === 'file' || state === 'stand-in' || isWithheld,
  );
  if (checkpoint.loader === 'other' || !hasWeights || !name) return undefined;
  if ((await inquiry.folder.json(name)).state !== 'absent') return undefined;
  return { name, ...(await evidenceOf(inquiry, (names) => names.filter((file) => file === name))) };
};

const STEMS = { transformers: 'model', diffusers: 'diffusion_pytorch_model', peft: 'adapter_model', other: 'model' };

export const absentWeights: Fact<Absence | undefined> = async (inquiry) => {
  const { located, facts, circumstances } = inquiry;
  if (hasWeights(located)) return undefined;
  const name = `${STEMS[facts.checkpoint.loader]}.safetensors`;
  // A pipeline's weights are in its parts.
  const isPipeline = facts.checkpoint.loader === 'other';
  const weightsAmong = (names: readonly string[]) => checkpointsIn('.', names).map(({ path }) => path);
  const evidence = isPipeline ? undefined : await evidenceOf(inquiry, weightsAmong);
  const isKnown = evidence?.proof === 'deleted' || evidence?.proof === 'unstaged';
  if (circumstances.mustHaveWeights && (!isKnown || circumstances.require === 'index')) return { name, proof: 'named' };
  return evidence && { name, ...evidence };
};

export const otherWeights: Fact<string | undefined> = ({ located }) => located.otherWeights;
