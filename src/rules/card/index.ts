import { cardMetadata } from './metadata.js';

export const checks = [cardMetadata];
