// usage: node scripts/python.js ARGUMENTS...    Python, in the pinned environment of the catalogue.
import { runIn } from './environments.js';

process.exitCode = runIn('transformers5', 'python', process.argv.slice(2)).status ?? 1;
