const { existsSync, mkdirSync, readFileSync, renameSync, rm, statSync, writeFileSync } = require('node:fs');
const { basename, dirname } = require('node:path');

/** V8's code for every function of a bundle, where V8 itself would wait for each one's first call. */
function compile(source) {
  const { setFlagsFromString } = require('node:v8');
  setFlagsFromString('--no-lazy');
  // Under a name of its own, or V8 would hand out this very script when the bundle is run.
  const script = new (require('node:vm').Script)(source, { filename: 'compiled' });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** The same for the Node that is running, kept in the state folder. Nothing where it cannot be kept. */
function compiledHere(bundle, source) {
  const state = process.env.AGENT_DASHBOARD_DIR || `${require('node:os').homedir()}/.agent-dashboard`;
  // V8 checks only the length of the source, and refuses code that was compiled under other flags.
  const { ino, ctimeMs } = statSync(bundle);
  const flags = process.env.NODE_OPTIONS?.match(/--max-[\w=-]+/g) ?? [];
  const file = `${state}/compiled/${[basename(bundle), ino, ctimeMs, process.versions.v8, ...flags].join('_')}`;
  if (existsSync(file)) return readFileSync(file);
  if (!existsSync(`${state}/inbox`) || process.execArgv.length > 0) return undefined;
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // Fails on a full or read-only disk, before the work is done in vain.
    writeFileSync(draft, ' ', { mode: 0o600 });
    const code = compile(source);
    writeFileSync(draft, code);
    renameSync(draft, file);
    return code;
  } catch {
    rm(draft, () => {});
    return undefined;
  }
}

module.exports = { compile, compiledHere };
