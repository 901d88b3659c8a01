import { type Config, hasRemoteCode } from '../formats/config.js';
import type { Fact } from './context.js';
import { isUnfetched, type Unread, unreadFile } from './unread.js';

/** A damaged config counts as absent, since it is a finding already. */
export const modelConfig: Fact<Config | Unread | undefined> = ({ facts: { config, configFiles: [file] = [] } }) =>
  config ?? (file && isUnfetched(file) ? unreadFile(file, 'the fields of the config') : undefined);

/** The config, unless the model is of diffusers or brings its own code. */
export const builtInConfig: typeof modelConfig = (context) => {
  const { config, checkpoint } = context.facts;
  return checkpoint.loader === 'diffusers' || (config && hasRemoteCode(config)) ? undefined : modelConfig(context);
};
