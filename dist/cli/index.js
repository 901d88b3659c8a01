#!/usr/bin/env node
"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
// Becomes dist/cli/index.js. An old Node must be able to parse this file, so it has no `?.`.
if (Number.parseInt(process.versions.node, 10) < 20) {
    console.error(`shard-lint: needs Node 20 or later, and this is Node ${process.versions.node}`);
    process.exitCode = 2;
}
else {
    try {
        const { enableCompileCache } = require('node:module');
        if (enableCompileCache)
            enableCompileCache();
        require('./main.js');
    }
    catch (error) {
        console.error(`shard-lint: cannot start: ${String(error).split('\n')[0]}`);
        process.exitCode = 2;
    }
}
