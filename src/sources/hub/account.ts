import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { CannotRun } from '../../util/errors.js';
import { plainUrl } from '../../util/paths.js';
import { webUrl } from '../http.js';

// The variables are those of huggingface_hub, so that one login serves both.

export interface HubToken {
  readonly value: string;
  /** Left by an earlier login, and so perhaps revoked since. */
  readonly isStored: boolean;
}

const isOn = (name: string): boolean => /^(1|on|yes|true)$/i.test(process.env[name] ?? '');

export function hubEndpoint(): string {
  const url = webUrl(process.env.HF_ENDPOINT || 'https://huggingface.co');
  if (!url || url.username || url.password)
    throw new CannotRun('HF_ENDPOINT must be an http or https URL with no user or password');
  return plainUrl(url);
}

export const isPublicHub = ({ host }: URL): boolean => /^(www\.)?(huggingface|hf)\.co$/.test(host);

/** The variable that forbids requests to the Hub, if one does. */
export function offlineVariable(): string | undefined {
  const name = process.env.HF_HUB_OFFLINE ? 'HF_HUB_OFFLINE' : 'TRANSFORMERS_OFFLINE';
  return isOn(name) ? name : undefined;
}

export const isTokenDisabled = (): boolean => isOn('HF_HUB_DISABLE_IMPLICIT_TOKEN');

/** A value from an env file or a Dockerfile has met no shell. */
const expanded = (path: string): string =>
  path
    .replace(/^~(?=$|[\\/])/, () => homedir())
    .replace(/\$(\w+)|\$\{(\w+)\}/g, (written, bare, braced) => process.env[bare ?? braced] ?? written);

const hubHome = (): string => process.env.HF_HOME || join(process.env.XDG_CACHE_HOME || '~/.cache', 'huggingface');

export const hubCacheFolder = (): string =>
  expanded(process.env.HF_HUB_CACHE || process.env.HUGGINGFACE_HUB_CACHE || join(hubHome(), 'hub'));

function storedToken(): string {
  try {
    return readFileSync(expanded(process.env.HF_TOKEN_PATH || join(hubHome(), 'token')), 'utf8');
  } catch {
    return '';
  }
}

export function hubToken(): HubToken | undefined {
  if (isTokenDisabled()) return undefined;
  const given = process.env.HF_TOKEN || process.env.HUGGING_FACE_HUB_TOKEN;
  const value = (given || storedToken()).trim();
  if (/^[!-~]+$/.test(value)) return { value, isStored: !given };
  if (given && value)
    throw new CannotRun('the Hugging Face token has a character that no token has; set HF_TOKEN again');
  return undefined;
}
