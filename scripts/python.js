// usage: node scripts/python.js ARGUMENTS...    Python, in the pinned environment of the catalogue.
import { NEWEST, runIn } from './environments.js';

process.exitCode = runIn(NEWEST, 'python', process.argv.slice(2)).status ?? 1;
