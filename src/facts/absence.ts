import type { Source } from '../sources/source.js';
import type { Context, Fact } from './context.js';
import { checkpointsIn, hasWeights } from './discover.js';
import { configNameOf } from './file-names.js';
import { needsHeaders } from './weight-files.js';

/** Half of a model is not there: its weights, or its config. */
export interface Absence {
  /** The file that the loader looks for. */
  readonly name: string;
  /** What shows that it is not left out on purpose. */
  readonly proof?: 'deleted' | 'unstaged' | 'required' | 'named';
  /** The files that the disk has of it, when the git index is checked. */
  readonly unstaged?: readonly string[];
}

async function evidenceOf(
  { folder, runContext: { previous, workTree } }: Context,
  partAmong: (names: readonly string[]) => string[],
  isRequired: boolean,
): Promise<Omit<Absence, 'name'>> {
  const partIn = async (tree?: Source): Promise<string[]> => partAmong((await tree?.list(folder.path))?.files ?? []);
  const unstaged = await partIn(workTree);
  if (unstaged.length) return { proof: 'unstaged', unstaged };
  if ((await partIn(previous)).length) return { proof: 'deleted' };
  return isRequired ? { proof: 'required' } : {};
}

export const absentConfig: Fact<Absence | undefined> = async (context) => {
  const { checkpoint, files } = context.facts;
  const name = configNameOf(context.ref.naming?.stem ?? '');
  const hasWeights = files.shards.some(
    ({ state, isWithheld }) => state === 'file' || state === 'stand-in' || isWithheld,
  );
  if (checkpoint.loader === 'other' || !hasWeights || !name) return undefined;
  if ((await context.folder.json(name)).state !== 'absent') return undefined;
  const isRequired = checkpoint.require === 'weights';
  return { name, ...(await evidenceOf(context, (names) => names.filter((file) => file === name), isRequired)) };
};

const STEMS = { transformers: 'model', diffusers: 'diffusion_pytorch_model', peft: 'adapter_model', other: 'model' };

export const absentWeights: Fact<Absence | undefined> = async (context) => {
  const { ref, facts, runContext } = context;
  if (hasWeights(ref)) return undefined;
  const name = `${STEMS[facts.checkpoint.loader]}.safetensors`;
  // A pipeline's weights are in its parts.
  const isPipeline = facts.checkpoint.loader === 'other';
  const weightsAmong = (names: readonly string[]) => checkpointsIn('.', names).map(({ path }) => path);
  const evidence = isPipeline ? undefined : await evidenceOf(context, weightsAmong, needsHeaders(facts.checkpoint));
  const isKnown = evidence?.proof === 'deleted' || evidence?.proof === 'unstaged';
  if (runContext.mustHaveWeights && (!isKnown || runContext.require === 'index')) return { name, proof: 'named' };
  return evidence && { name, ...evidence };
};

export const otherWeights: Fact<string | undefined> = ({ ref }) => ref.otherWeights;
