#!/usr/bin/env node
const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');

// npm only warns of a Node that `engines` rules out.
if (!process.getBuiltinModule) {
  console.error(
    `ad: Node ${process.versions.node} will not do. It needs ${require('../package.json').engines.node}.`,
  );
  process.exit(127);
}

// The hooks and the watcher have small bundles of their own.
const dist = `${__dirname}/../dist`;
const command = /^[a-z]+$/.exec(process.argv[2] ?? '');
const name = existsSync(`${dist}/${command}.js`) ? command[0] : 'main';
const filename = `${dist}/${name}.js`;
if (!existsSync(filename)) {
  console.error('ad: this copy has not been built. In its folder, run: npm ci && npm run build');
  // Hooks take this for "not installed", and let git and the agent go on.
  process.exit(127);
}
const source = readFileSync(filename, 'utf8');

// The build leaves compiled code beside each bundle, which suits only the Node that built it.
function wholeScript() {
  const built = `${dist}/${name}.${process.versions.v8}.cache`;
  const isSuited = existsSync(built) && !process.env.NODE_OPTIONS?.includes('--max-');
  const cachedData = isSuited
    ? readFileSync(built)
    : require('./compiled.cjs').compiledHere(filename, source);
  return new Script(source, { filename, cachedData });
}

const isEveryday = ['ls', 'pick', 'new', 'merge', 'review'].includes(process.argv[2]);
const script =
  (isEveryday && require('./compiled.cjs').scriptFor(process.argv[2], filename, source)) || wholeScript();
script.runInThisContext()(require, dist, filename);
