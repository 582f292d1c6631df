#!/usr/bin/env node
const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');

// The commands that someone waits for have a small bundle of their own.
const dist = `${__dirname}/../dist`;
const command = /^[a-z]+$/.exec(process.argv[2] ?? '');
const bundle = `${dist}/${existsSync(`${dist}/${command}.js`) ? command : 'main'}`;

// The build leaves compiled code beside each bundle. Another version of Node ignores it and compiles afresh.
const options = { filename: `${bundle}.js`, cachedData: readFileSync(`${bundle}.cache`) };
new Script(readFileSync(`${bundle}.js`, 'utf8'), options).runInThisContext()(require, dist, options.filename);
