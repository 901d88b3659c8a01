import { onStrayFailure } from '../util/stray-failure.js';
import { main, reportFailure } from './main.js';

onStrayFailure(reportFailure);
process.exitCode = await main();
