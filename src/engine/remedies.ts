import type { Remedy, Unread } from '../facts/unread.js';
import { SETTINGS_NAME } from '../util/project.js';

/** Who runs the lint, which decides how an option is given. */
export type FrontEnd = 'command' | 'hook' | 'action';

function given(name: string, value: string, frontEnd: FrontEnd): string {
  if (frontEnd === 'action') return `set the input \`${name}: ${value}\``;
  return `pass --${name} ${value}`;
}

function remedyText(remedy: Remedy, frontEnd: FrontEnd): string {
  switch (remedy.code) {
    case 'fetch': {
      const lock = remedy.what === 'headers' ? 'run `shard-lint lock` where the weights are, or ' : 'run ';
      // The hook never uses the network, so it has no --lfs.
      return `${lock}\`git lfs pull\`${frontEnd === 'hook' ? '' : `, or ${given('lfs', remedy.what, frontEnd)}`}`;
    }
    case 'base-model':
      return `to name one, ${given('base-model', 'PATH', frontEnd)}`;
    case 'kept-elsewhere':
      return `if the weights are kept elsewhere, ${given('require', 'index', frontEnd)} or set "require" for this path in ${SETTINGS_NAME}`;
  }
}

export const withRemedy = (text: string, remedy: Remedy | undefined, frontEnd: FrontEnd = 'command'): string =>
  remedy ? `${text}; ${remedyText(remedy, frontEnd)}` : text;

export const skipText = ({ what, unread, remedy }: Unread<unknown>, frontEnd?: FrontEnd): string =>
  withRemedy(what ? `${what}: ${unread}` : unread, remedy, frontEnd);
