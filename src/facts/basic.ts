// The facts that every report needs, and that `gather` has therefore read already.
import type { Facts, SomeFacts } from './checkpoint.js';
import type { Fact } from './context.js';
import { type Unread, unreadFile, unreadHeaders } from './unread.js';

type Basic<Name extends keyof Facts, Part = never> = Fact<Facts[Name] | Unread | Unread<Part> | undefined>;

export const checkpoint: Fact<Facts['checkpoint']> = ({ facts }) => facts.checkpoint;
export const files: Fact<Facts['files']> = ({ facts }) => facts.files;
export const indexFile: Basic<'indexFile'> = ({ facts }) => facts.indexFile;
export const configFiles: Basic<'configFiles'> = ({ facts }) => facts.configFiles;

const unreadIndex = (facts: SomeFacts): Unread | undefined =>
  facts.index || !facts.indexFile ? undefined : unreadFile(facts.indexFile, 'the index');

/** Why the names of the tensors, or all their shapes, are not known. */
export const unreadTensors = (facts: SomeFacts): Unread =>
  unreadIndex(facts) ?? unreadHeaders(facts) ?? { what: 'tensors', unread: 'the index lists none' };

export const index: Basic<'index'> = ({ facts }) => facts.index ?? unreadIndex(facts);

export const config: Basic<'config'> = ({ facts: { config, configFiles: [file] = [] } }) =>
  config ?? (file && unreadFile(file, 'tensors against the config'));

export const tensors: Basic<'tensors'> = ({ facts }) => facts.tensors ?? unreadTensors(facts);

/** Where only some were read, a check runs on those and the others are a skip. */
export const headers: Basic<'headers', Facts['headers']> = ({ facts }) => {
  if (!facts.headers) return unreadTensors(facts);
  const rest = unreadHeaders(facts);
  return rest ? { ...rest, known: facts.headers } : facts.headers;
};

/** The same checkpoint before the change. */
export const baseRevision: Basic<'base'> = ({ runContext }) => runContext.before?.facts;
