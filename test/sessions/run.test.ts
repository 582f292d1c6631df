import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordedScreen } from '../support/recordings.ts';
import { workplace } from '../support/setup.ts';
import { installStandIn, standInOf } from '../support/stand-in.ts';

const run = (box, name, ...command) => box.ad('run', '-d', '--name', name, '--', ...command);
const waited = async (box, ...args) => (await box.tryAd('wait', ...args)).exitCode;

test('a command runs until it exits, and wait gives the worst outcome', async () => {
  const box = await workplace();
  await run(box, 'good', 'sh', '-c', 'seq 300; echo "$0"', 'a #(id) $(id);');
  await run(box, 'bad', 'sh', '-c', 'exit 7');
  await run(box, 'slow', 'sh', '-c', 'while :; do sleep 1; done');
  expect([
    await waited(box, 'good'),
    await waited(box, 'good', 'bad'),
    await waited(box, 'slow', '--timeout', '1.5'),
  ]).toEqual([0, 1, 124]);
  expect(await box.ad('tail', 'good', '-n', '250')).toMatch(/^100$[\s\S]*a #\(id\) \$\(id\);/m);
  expect(await box.row('bad')).toMatchObject({
    agent: 'shell',
    reason: 'exited with code 7',
    title: "sh -c 'exit 7'",
  });
  expect((await box.rows()).map(({ name }) => name)).toEqual(['slow']);
  await box.ad('stop', 'slow');
  expect([await waited(box, 'slow'), (await box.row('slow')).state]).toEqual([4, 'done']);
  expect((await box.tryAd('run', '--', 'no-such-program')).stderr).toContain('no program "no-such-program"');
});

test('a command is restarted as itself, and resumed as a shell in the same folder', async () => {
  const box = await workplace();
  await run(box, 'job', 'sh', '-c', 'echo ran >>log');
  await waited(box, 'job');
  await box.must('ad', ['restart', 'job'], { cwd: box.home });
  await waited(box, 'job');
  await box.must('ad', ['resume', 'job'], { cwd: box.home });
  await box.ad('send', 'job', 'echo shell >>log');
  await expect.poll(() => box.read('log')).toBe('ran\nran\nshell\n');
  expect(await box.rows('--all')).toHaveLength(1);
});

test('a restarted shell keeps its pane, which still closes when the shell is left', async () => {
  const box = await workplace();
  await run(box, 'it', 'sh');
  await box.ad('send', 'it', 'true');
  const { pane } = await box.row('it');
  for (let round = 0; round < 3; round++) {
    expect(JSON.parse(await box.ad('restart', 'it', '--json'))).toMatchObject({ pane });
    await box.ad('send', 'it', 'true');
  }
  await box.tmux('send-keys', '-t', pane, 'exit', 'Enter');
  await expect.poll(() => box.windows()).not.toContain('it');
});

test.each(['sh', 'bash'])('a draft at the prompt of %s is neither submitted nor lost', async (shell) => {
  const box = await workplace();
  await run(box, 'it', shell);
  await box.ad('send', 'it', 'touch first');
  const { pane } = await box.row('it');
  await box.tmux('send-keys', '-t', pane, 'touch dra');
  await expect.poll(() => box.screen(pane)).toContain('touch dra');
  expect(await box.tryAd('send', 'it', 'touch sent')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('not sent'),
  });
  await box.tmux('send-keys', '-t', pane, 'ft', 'Enter');
  await expect.poll(() => box.git('status', '-s')).toBe('?? draft\n?? first');
});

test('an agent is seen through env, and AD_NO_AGENT_HOOK leaves it unmodified', async () => {
  const box = await workplace();
  installStandIn(box);
  await run(box, 'a', 'env', 'AD_TASK=a', 'claude', '--verbose');
  expect((await standInOf(box, 'a')).args).toEqual([
    '--plugin-dir',
    expect.any(String),
    '--session-id',
    expect.any(String),
    '--verbose',
  ]);
  await box.must('ad', ['run', '-d', 'env', 'AD_TASK=b', 'claude', '--verbose'], {
    env: { AD_NO_AGENT_HOOK: '1' },
  });
  expect((await standInOf(box, 'b')).args).toEqual(['--verbose']);
});

test('an agent behind a wrapper is recognised by its first output', async () => {
  const box = await workplace();
  const screen = box.write('screen', recordedScreen('claude-code', 'permission-bash'));
  await run(box, 'wrapped', box.write('wrapper', `#!/bin/sh\ncat ${screen}; read -r _`));
  await expect.poll(() => box.row('wrapped')).toMatchObject({ agent: 'claude', state: 'permission' });
});

test('a process reports its own state on its socket', async () => {
  const box = await workplace();
  const script = `for await (const body of require('readline').createInterface({ input: process.stdin }))
    require('http').request({ socketPath: process.env.AD_SOCKET, path: '/status', method: 'PUT' }, (r) => console.log('got', r.statusCode)).end(body)`;
  await run(box, 'job', 'node', '-e', `console.log(process.env.AD_SOCKET); (async () => { ${script} })()`);
  for (const [body, state, code] of [
    ['{"active":false}', 'idle_prompt', 0],
    ['{"error":true}', 'error', 1],
    ['{"active":true}', 'running', 124],
    ['{"interrupted":true}', 'idle_prompt', 4],
    ['null', 'running', 124],
  ]) {
    await box.tmux('send-keys', '-t', (await box.row('job')).pane, body, 'Enter');
    await expect.poll(() => box.row('job')).toMatchObject({ state });
    expect(await waited(box, 'job', '--timeout', '0')).toBe(code);
  }
  await box.ad('send', 'job', '{"active":"yes"}');
  await expect.poll(() => box.ad('tail', 'job')).toContain('got 400');
  const [socket] = /\/\S+\.sock/.exec(await box.ad('tail', 'job'));
  expect(statSync(socket).mode & 0o077).toBe(0);
  await box.ad('stop', 'job');
  await expect.poll(() => existsSync(socket)).toBe(false);
});

test('any pane can report its state, and withdraw it', async () => {
  const box = await workplace();
  await box.ad('report', 'question', '--reason', 'Deploy?');
  await expect
    .poll(() => box.ad('explain', 'app'))
    .toMatch(/is question \(Deploy\?\)[\s\S]*reported[\s\S]*runs sh/);
  expect(await box.rows()).toMatchObject([{ state: 'question', pane: box.env.TMUX_PANE }]);
  await box.ad('report', 'clear');
  expect(await box.rows()).toEqual([]);
  expect((await box.tryAd('report', 'nonsense')).exitCode).toBe(2);
  expect((await box.run('ad', ['report', 'running'], { env: { TMUX_PANE: '' } })).exitCode).toBe(1);
});

test('an agent defined in settings is launched, read, answered and resumed', async () => {
  const box = await workplace();
  box.write(
    join(box.bin, 'mine'),
    '#!/bin/sh\necho "$*" >>~/started\nprintf "Allow rm? "; read -r a; echo "$a" >~/answer\nwhile printf "mine> "; do read -r _ || exit; done',
  );
  box.settings(`[agents.mine]
args = ["--id={id}", "--task={prompt}"]
resume = ["--again"]
screen = { permission = '^Allow .*\\?$', idle_prompt = '^mine>' }
keys = { approve = ["y", "Enter"] }`);
  const { session_id: id } = JSON.parse(
    await box.ad('new', 'one', '-d', '--json', '-a', 'mine', '-p', 'go $&'),
  );
  await expect
    .poll(() => box.row('one'))
    .toMatchObject({ agent: 'mine', state: 'permission', reason: 'Allow rm?' });
  expect((await box.tryAd('reject', 'one')).stderr).toContain('agents.mine.keys.reject');
  await box.ad('approve', 'one');
  expect([await waited(box, 'one'), box.read('../answer')]).toEqual([0, 'y\n']);
  await box.ad('restart', 'one');
  await expect.poll(() => box.read('../started')).toBe(`--id=${id} --task=go $&\n--id=${id} --again\n`);
});

test('ad edit blocks, returns the exit code of the editor, and leaves nothing', async () => {
  const box = await workplace();
  const editor = box.write('../editor', '#!/bin/sh\nread -r line; echo "$line" >"$2"; exit 5');
  const editing = box.run('ad', ['edit', 'my notes; #(id)'], {
    env: { EDITOR: 'ad edit', VISUAL: `${editor} --wait` },
  });
  await expect.poll(() => box.windows()).toContain('edit my notes; #(id)');
  await box.tmux('send-keys', '-t', 'work:1', 'typed', 'Enter');
  expect((await editing).exitCode).toBe(5);
  expect([box.read('my notes; #(id)'), (await box.windows()).length, await box.rows('--all')]).toEqual([
    'typed\n',
    1,
    [],
  ]);
});

test('an agent with no screen patterns is read by its output, and takes text', async () => {
  const box = await workplace();
  box.write(join(box.bin, 'mine'), '#!/bin/sh\nwhile read -r line; do echo "$line" | tee -a ~/heard; done');
  box.settings('[agents.mine]\n');
  expect((await box.tryAd('new', 'one', '-d', '-a', 'mine')).stderr).toContain('agents.mine.screen.running');
  expect(await box.ad('send', 'one', 'first', '--wait')).toBe('one finished');
  expect(await box.row('one')).toMatchObject({ state: 'idle_prompt' });
  await box.ad('send', 'one', 'second');
  await expect.poll(() => box.read('../heard')).toBe('first\nsecond\n');
});

test('send and stop --turn fail where the agent does not react', async () => {
  const box = await workplace();
  box.write(join(box.bin, 'deaf'), '#!/bin/sh\nstty -echo -isig; echo thinking; exec sleep 600');
  box.settings(`[agents.deaf]\nscreen = { running = 'thinking' }`);
  for (const name of ['one', 'two']) await run(box, name, 'deaf');
  const results = await Promise.all([box.tryAd('send', 'one', 'hello'), box.tryAd('stop', 'two', '--turn')]);
  expect(results).toMatchObject([
    { exitCode: 1, stderr: expect.stringContaining('shows no sign of it') },
    { exitCode: 1, stderr: expect.stringContaining('still at work') },
  ]);
});
