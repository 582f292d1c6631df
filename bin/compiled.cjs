const {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} = require('node:fs');
const { basename, dirname } = require('node:path');
const { Script } = require('node:vm');

/** V8's code for every function of a bundle, where V8 itself would wait for each one's first call. */
function compile(source) {
  const { setFlagsFromString } = require('node:v8');
  setFlagsFromString('--no-lazy');
  // Under a name of its own, or V8 would hand out this very script when the bundle is run.
  const script = new Script(source, { filename: 'compiled' });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** Where code for the Node that is running is kept. Nothing where that is not to be. */
function placeFor(bundle, ...use) {
  const state = process.env.AGENT_DASHBOARD_DIR || `${require('node:os').homedir()}/.agent-dashboard`;
  if (!existsSync(`${state}/inbox`) || process.execArgv.length > 0) return undefined;
  // V8 checks only the length of the source, and refuses code that was compiled under other flags.
  const { ino, ctimeMs } = statSync(bundle);
  const flags = process.env.NODE_OPTIONS?.match(/--max-[\w=-]+/g) ?? [];
  return `${state}/compiled/${[basename(bundle), ino, ctimeMs, process.versions.v8, ...flags, ...use].join('_')}`;
}

/** Returns nothing where it cannot be kept. */
function keep(file, makeCode) {
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // Fails on a full or read-only disk, before the work is done in vain.
    writeFileSync(draft, ' ', { mode: 0o600 });
    const code = makeCode();
    writeFileSync(draft, code);
    renameSync(draft, file);
    return code;
  } catch {
    if (existsSync(draft)) rmSync(draft, { force: true });
    return undefined;
  }
}

/** All of a bundle's code, for a Node other than the one that built it. */
function compiledHere(bundle, source) {
  const file = placeFor(bundle);
  return file && (existsSync(file) ? readFileSync(file) : keep(file, () => compile(source)));
}

/** A script with just the code that this command's first run came to use, which loads in a fifth of the time. */
function scriptFor(command, filename, source) {
  const file = placeFor(filename, command);
  if (!file) return undefined;
  const cachedData = existsSync(file) ? readFileSync(file) : undefined;
  const script = new Script(source, { filename, cachedData });
  if (!cachedData) process.once('exit', (code) => code === 0 && keep(file, () => script.createCachedData()));
  return script;
}

module.exports = { compile, compiledHere, scriptFor };
