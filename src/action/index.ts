import { onStrayFailure } from '../base/stray-failure.js';
import { main, reportFailure } from './main.js';

onStrayFailure(reportFailure);
process.exitCode = await main();
