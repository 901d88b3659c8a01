import { indirectImports } from './indirect-imports.js';
import { mappedClasses } from './mapped-classes.js';

export const checks = [mappedClasses, indirectImports];
