// Adds to test/fixtures/ what a release stores and offers: npx tsx test/install/record-release.ts <built checkout>
import assert from 'node:assert';
import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../src/host/files.ts';
import { signal, until } from '../../src/host/processes.ts';
import { Sandbox } from '../support/sandbox.ts';
import { reply } from '../support/usage.ts';
import { startAgent } from './support/agent.ts';
import { INTERFACES, observeInterface } from './support/interface.ts';
import { RELEASES, releasedTrustPath, takeSnapshot, trustFiles } from './support/snapshot.ts';

async function startProject(box) {
  await box.initRepo({ '.ad.toml': '[test]\ncommand = "test -s README.md"\n', '.gitignore': '.env\n' });
  box.write('.env', 'MODE=shared\n');
  box.write('.git/hooks/commit-msg', '#!/bin/sh\necho "my own hook ran" >&2\n');
  box.settings('[merge]\nstrategy = "merge"\n\n[kinds.spike]\nprefix = "spike/"\n');
  await box.enterTmux();
  await box.ad('trust');
  await box.ad('init');
  for (const file of trustFiles(box)) assert.equal(releasedTrustPath(box, file), file);
}

async function removeUnfinishedTask(box) {
  await box.ad('new', 'spike', 'search', '-d', '-a', 'shell');
  const write = (path, text) => box.write(box.worktree('search', path), text);
  await box.commit(box.worktree('search'), { 'search.js': 'committed\n' }, 'feat: add search');
  write('search.js', 'staged\n');
  await box.git('-C', box.worktree('search'), 'add', '.');
  write('search.js', 'unstaged\n');
  write('notes/todo.txt', 'untracked\n');
  write('.env', 'MODE=search\n');
  await box.ad('rm', 'search', '--force');
}

async function finishTask(box) {
  const agent = await startAgent(box, 'login');
  await box.commit(agent.worktree, { 'login.js': 'login()\n' }, 'feat: add login');
  const transcript_path = box.write(join(box.home, 'talk.jsonl'), reply('a'));
  await agent.fire('UserPromptSubmit', { prompt: 'Add a login form', transcript_path });
  await agent.fire('Stop', { transcript_path });
  assert(await until(() => box.record(agent.id)?.state === 'idle_prompt', 20_000));
  await box.ad('cost');
  // So that the cost can come only from the account.
  rmSync(transcript_path);
  return agent;
}

async function leaveExitUnread(box, agent) {
  signal(box.watcherPid, 'SIGSTOP');
  await agent.exit(3);
  assert(
    await until(() => namesIn(join(box.state, 'inbox')).some((name) => /\.(event|whole)$/.test(name)), 3000),
  );
}

assert(process.argv[2], 'Name the folder of a built release.');
const release = realpathSync(process.argv[2]);

async function record(folder, observe) {
  const box = new Sandbox();
  try {
    box.link('ad', join(release, 'bin/ad.cjs'));
    const fixture = join(folder, `${await box.ad('--version')}.json`);
    writeFileSync(fixture, `${JSON.stringify(await observe(box), null, 2)}\n`);
    console.log(fixture);
  } finally {
    await box.dispose();
  }
}

await record(INTERFACES, observeInterface);
await record(RELEASES, async (box) => {
  await startProject(box);
  await removeUnfinishedTask(box);
  await leaveExitUnread(box, await finishTask(box));
  return takeSnapshot(box, release);
});
