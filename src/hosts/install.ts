import { spawn } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../errors.ts';
import { caller } from '../host/caller.ts';
import { shipped } from '../host/installation.ts';
import { connect, MARK } from '../ssh/connection.ts';
import { withLock } from '../store/lock.ts';
import { fillScript } from '../store/template.ts';
import { oneLine } from '../text/plain.ts';
import { shellWord } from '../text/shell.ts';
import { shortfallOf } from '../text/versions.ts';
import { buildFor, folderOn, type Host, NOT_INSTALLED, routeTo, scriptFor } from './host.ts';

const PARTS = [
  'package.json',
  '.agents/plugins',
  '.claude-plugin',
  'adapters',
  'bin',
  'dist',
  'shell',
  'worktrees',
];
/** The one package that a host needs and that is in no bundle. */
const PRICES = '@pydantic/genai-prices';
/** Diagrams are drawn here, and compiled code suits only this Node. */
const NEEDLESS = /(mermaid\.min\.js|\.cache|\.map|__pycache__)$/;
const COPYING_MS = 120_000;

async function probe(host: Host): Promise<Map<string, string>> {
  const facts = new Map<string, string>();
  const { input, ended } = connect(routeTo(host), 'exec sh', (line) => {
    const [name = '', ...words] = line.split(' ');
    if (facts.size < 20) facts.set(name, words.join(' '));
  });
  input.end(
    `ad_path=${shellWord(host.path ?? '')}\n${readFileSync(shipped('shell', 'host-probe.sh'), 'utf8')}`,
  );
  const { stderr } = await ended;
  if (!facts.has('path'))
    throw new Failure(`${host.name} does not run sh scripts.`, {
      fault: 'machine',
      details: [oneLine(stderr)],
    });
  return facts;
}

function requireFit({ name, destination }: Host, facts: Map<string, string>): void {
  const details = (['node', 'git', 'tmux', 'tar'] as const).flatMap((program) => {
    const printed = facts.get(program);
    const fault = printed ? program !== 'tar' && shortfallOf(program, printed) : 'not found';
    return fault ? `${program}: ${oneLine(fault)}` : [];
  });
  if (details.length === 0) return;
  throw new Failure(`${name} lacks what ad needs:`, {
    code: 'missing_program',
    fault: 'machine',
    details,
    hint: `Install that there, or say where it is: ad host add ${name} ${destination} --path <folders>`,
  });
}

async function hasBuild(host: Host): Promise<boolean> {
  const { code } = await connect(routeTo(host), scriptFor(host, '--version'), () => {}).ended;
  return code !== NOT_INSTALLED;
}

/** Puts this very build on a host, beside the one that its agents are running with. */
export function install(host: Host, { ifMissing = false } = {}): Promise<void> {
  return withLock(`host-${host.name}`, async () => {
    // Whoever had the lock may have put it there, and be using it by now.
    if (ifMissing && (await hasBuild(host))) return;
    const facts = await probe(host);
    requireFit(host, facts);
    const folder = mkdtempSync(join(tmpdir(), 'ad-scratch-'));
    try {
      gather(folder, facts);
      await upload(host, folder);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  });
}

function gather(folder: string, facts: Map<string, string>): void {
  const copy = (from: string, to: string) =>
    cpSync(from, join(folder, to), {
      recursive: true,
      dereference: true,
      filter: (path) => !NEEDLESS.test(path),
    });
  for (const part of PARTS) copy(shipped(part), part);
  const searched = createRequire(shipped('package.json')).resolve.paths(PRICES) ?? [];
  const prices = searched.map((each) => join(each, PRICES)).find(existsSync);
  if (prices) copy(prices, join('node_modules', PRICES));
  const [NODE = '', PATH = '', LOCALE] = ['node_path', 'path', 'locale'].map((name) => facts.get(name));
  writeFileSync(join(folder, 'run'), fillScript('host-run.sh', { NODE, PATH, LOCALE: LOCALE || 'C.UTF-8' }), {
    mode: 0o700,
  });
}

/** It gets its name only once it is whole. */
async function upload(host: Host, folder: string): Promise<void> {
  const [place, build] = [`"$HOME/${folderOn(host)}"`, buildFor(host)];
  const steps = [
    ...[
      'umask 077',
      `mkdir -p ${place}/state`,
      `cd ${place}`,
      'rm -rf part',
      'mkdir part',
      'tar -xzmof - -C part',
    ],
    ...[': >state/hosted', `rm -rf ${build}`, `mv part ${build}`, `"$PWD/${build}/run" serve installed`],
  ];
  let isDone = false;
  const script = `${steps.join(' && ')} && echo && echo ${MARK}`;
  const { input, ended } = connect(routeTo(host), script, () => (isDone = true), COPYING_MS);
  // macOS would add a file of attributes to each.
  const env = { ...caller().env, COPYFILE_DISABLE: '1' };
  const tar = spawn('tar', ['-czf', '-', '.'], { cwd: folder, env, stdio: ['ignore', 'pipe', 'ignore'] });
  tar.on('error', () => input.end()).stdout.pipe(input);
  const { stderr } = await ended.finally(() => tar.kill());
  if (!isDone)
    throw new Failure(`ad could not be copied to ${host.name}.`, {
      fault: 'machine',
      details: stderr.trim().split('\n').slice(-5),
    });
}
