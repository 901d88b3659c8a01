import type { LoaderId } from '../data/releases.js';

/** What a loader needs to know of a checkpoint to say whether it opens it. */
export interface Candidate {
  /** The library whose format the weights have. */
  readonly loader: string;
  readonly format: string;
  readonly names: readonly string[];
  readonly folders: readonly string[];
  /** It is a part of a pipeline, such as its text encoder. */
  readonly isPart?: boolean;
  /** MLX wrote it. */
  readonly isMlx?: boolean;
  /** The kind of a file that is a model by itself. */
  readonly standalone?: string;
}

/** `own`: the folder is in its format. `unknown`: it may take the folder, and the data does not cover that. */
export type Opens = 'own' | 'yes' | 'unknown' | 'no';

export interface Loader {
  readonly id: LoaderId;
  opens(candidate: Candidate): Opens;
  /** The libraries through which it loads such a folder. */
  uses?(candidate: Candidate): readonly LoaderId[];
}
