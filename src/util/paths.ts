import { relative, resolve, sep } from 'node:path';

// Report paths use "/", have no leading "./" and may start with "hf://", which node:path would collapse.

export const isHubPath = (path: string): boolean => path.startsWith('hf://');

/** For what a user gave, which may be a URL. It gets the hf:// form when it is opened. */
export const isHubAddress = (given: string): boolean => /^(hf|https?):\/\//.test(given);

export const joinPath = (folder: string, name: string): string => (folder === '.' ? name : `${folder}/${name}`);

export const folderOf = (path: string): string => (path.includes('/') ? path.slice(0, path.lastIndexOf('/')) : '.');

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Rewrites a path that is relative to `from` (or absolute) as a report path relative to `to`. */
export function rebase(path: string, from: string, to: string): string {
  return isHubPath(path) ? path : relative(to, resolve(from, path)).replaceAll(sep, '/') || '.';
}

/** Whether a normalised relative path climbs out of the folder that it is relative to. */
export const leavesFolder = (path: string): boolean => path === '..' || path.startsWith('../');

/** A URL without its login, query and final slashes. */
export const plainUrl = (url: URL): string => url.origin + url.pathname.replace(/\/+$/, '');
