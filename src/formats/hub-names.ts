// How a model of the Hub is named, and how huggingface_hub names it in its cache.

export interface HubModel {
  /** Such as `owner/name`. The oldest models have no owner. */
  readonly repository: string;
  readonly revision?: string;
}

const REPOSITORY = /^(\w[\w.-]{0,95}\/)?\w[\w.-]{0,95}$/;
const SNAPSHOT = /(?:^|\/)models--([^/]+)\/snapshots\/([^/]+)\/?$/;

export const isRepository = (name: string): boolean => REPOSITORY.test(name) && !/--|\.\./.test(name);

export const cacheFolderOf = (repository: string): string => `models--${repository.replace('/', '--')}`;

/** The model that a snapshot folder of some Hub cache holds. */
export function snapshotAt(path: string): HubModel | undefined {
  const [, folder = '', revision] = SNAPSHOT.exec(path.replaceAll('\\', '/')) ?? [];
  const repository = folder.replace('--', '/');
  return isRepository(repository) ? { repository, revision } : undefined;
}
