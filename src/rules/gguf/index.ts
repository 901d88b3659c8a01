import { architectureName } from './architecture-name.js';
import { embeddedTemplate } from './embedded-template.js';
import { headerKeys } from './header-keys.js';
import { readerLimits } from './reader-limits.js';
import { splits } from './splits.js';
import { tensorsAgainstKeys } from './tensors-against-keys.js';
import { tokenList } from './token-list.js';

export const checks = [
  splits,
  architectureName,
  headerKeys,
  tokenList,
  embeddedTemplate,
  tensorsAgainstKeys,
  readerLimits,
];
