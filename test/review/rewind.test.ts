import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { remove } from '../../src/app/remove.ts';
import { sync } from '../../src/app/sync.ts';
import { undo } from '../../src/app/undo.ts';
import { onBehalfOf } from '../../src/host/caller.ts';
import { signal, until } from '../../src/host/processes.ts';
import { checkpointPath } from '../../src/tasks/checkpoints/places.ts';
import { loadTimeline, saveTimeline, thinOut } from '../../src/tasks/checkpoints/timeline.ts';
import { contextIn } from '../support/context.ts';
import { eventually, land, sh, subjects, taskWith } from '../support/landing.ts';
import { heard, installMender, menderTask } from '../support/mender.ts';
import { shellTask, workplace } from '../support/setup.ts';
import { numbers, taskWithTurns } from '../support/turns.ts';

const PRUNE = 'git reflog expire --expire=now --all && git gc -q --prune=now';

test('a rewind gives back commits, index and files exactly, after git gc, and can be taken back', async () => {
  const files = {
    '.gitattributes': '*.txt text=auto\n',
    file: 'one\n',
    gone: '',
    'dir/in': '',
    'crlf.txt': 'a\n',
  };
  const { box, inTask, turn, state, back, changed } = await taskWithTurns(files);
  const refs = await box.git('for-each-ref', '--format=%(refname)');
  await turn('echo first >first && git add . && git commit -qm "feat: first"');
  await inTask(`echo staged >file && git add file && echo unstaged >>file && rm gone && ln -s nowhere link
    printf 'a\\r\\nb\\n' >crlf.txt && echo secret >'a "b"\né' && chmod 600 a* && echo x >meant && git add -N meant`);
  const before = await state();
  await turn(`git reset -q --hard main && git clean -qfd && rm -r dir && echo file >dir && mkdir -p new/deep && echo n >new/deep/n
    git add dir && git commit -qm "feat: second"`);
  const after = await state();
  await inTask(PRUNE);
  expect(await changed({ turn: 1 })).toEqual(['first +1 -0']);
  expect(await back()).toMatchObject({
    turn: 1,
    overwritten: [],
    said: expect.stringMatching(/^Kept, as changed before the turn.*link, meant$/),
  });
  expect([await state(), existsSync(box.worktree('a', 'new'))]).toEqual([before, false]);
  await inTask(`git fsck --no-dangling && ${PRUNE}`);
  await back({ undo: true });
  expect(await state()).toBe(after);
  expect(await box.git('for-each-ref', '--format=%(refname)')).toBe(refs);
  await expect(back({ undo: true })).rejects.toThrow('no rewind to take back');
});

test("each rewind goes one turn further, and keeps the user's edits from between and after the turns", async () => {
  const { inTask, turn, back, state } = await taskWithTurns({ file: numbers(20) });
  await turn('sed -i 1s/line/first/ file');
  await inTask('sed -i 10s/line/mine/ file');
  await turn('sed -i 15s/line/second/ file && echo >made');
  await inTask('sed -i 20s/line/later/ file && echo >notes');
  const whole = await state();
  const edits = () => inTask('grep -v line file; ls');
  expect(await back()).toMatchObject({ kept: ['file', 'notes'] });
  expect(await edits()).toBe('first 1\nmine 10\nlater 20\nREADME.md\nfile\nnotes');
  await back();
  expect(await edits()).toBe('mine 10\nlater 20\nREADME.md\nfile\nnotes');
  await expect(back()).rejects.toThrow('no turn to take back');
  await back({ undo: true });
  await back({ undo: true });
  expect(await state()).toBe(whole);
  expect(await back({ to: 1 })).toMatchObject({ overwritten: ['file', 'notes'] });
  expect(await edits()).toBe('first 1\nREADME.md\nfile');
});

test('an edit that cannot be kept is named, and neither a rewind nor its undo loses it', async () => {
  const { inTask, turn, back } = await taskWithTurns({ file: 'start\n' });
  await turn('echo agent >file');
  await inTask('echo mine >file');
  expect(await back()).toMatchObject({
    overwritten: ['file'],
    said: expect.stringContaining('edits of yours'),
  });
  await inTask('test "$(cat file)" = start && echo again >file');
  expect(await back({ undo: true })).toMatchObject({ overwritten: ['file'] });
  expect(await inTask('cat file')).toBe('mine');
  await back({ undo: true });
  expect(await inTask('cat file')).toBe('again');
});

test('undos reach every rewind, and then all that they have put aside', async () => {
  const { inTask, turn, back } = await taskWithTurns({ file: 'start\n' });
  await turn('echo one >file');
  await turn('echo two >file');
  await inTask('echo mine >file');
  await back();
  await back();
  await turn('echo three >file');
  expect((await back({ undo: true })).said).toContain('run 2 times: ad rewind a --undo');
  const seen = [await inTask('cat file')];
  for (let undos = 0; undos < 4; undos++) {
    await back({ undo: true });
    seen.push(await inTask('cat file'));
  }
  expect(seen).toEqual(['one', 'mine', 'three', 'mine', 'three']);
});

test('huge, odd and ignored files are left alone, whatever the turn did to the ignore rules', async () => {
  const { box, inTask, turn, back } = await taskWithTurns({ '.gitignore': '.env\n' });
  await inTask(
    'echo key >.env && echo mine >notes && head -c 21000000 /dev/zero >huge && git init -q nested',
  );
  await turn('echo notes >.gitignore && echo theirs >notes && echo small >huge && echo >nested/file');
  expect(await box.tryAd('diff', 'a', '--turn', 'last', '--stat')).toMatchObject({
    stderr: expect.stringMatching(/huge .larger than 20 MB.*notes .now ignored/),
    stdout: expect.not.stringMatching(/huge|notes/),
  });
  expect((await back()).skipped.map(({ path }) => path)).toEqual(['huge', 'nested', '.env']);
  expect(await inTask('cat .env notes huge nested/file .gitignore')).toBe('key\nmine\nsmall\n\n.env');
  await back({ undo: true });
  expect(await inTask('cat .env notes')).toBe('key\ntheirs');
});

test('an ignored or huge file that the turn has moved is not taken for its work', async () => {
  const { inTask, turn, back } = await taskWithTurns({
    '.gitignore': 'server/uploads\n',
    'server/app': 'app\n',
  });
  await inTask('mkdir server/uploads && echo pic >server/uploads/a && head -c 21000000 /dev/zero >film');
  await turn('git mv server api && mv film moved && echo new >made && git add moved');
  expect((await back()).skipped.map(({ path }) => path).sort()).toEqual(['api/uploads/a', 'film', 'moved']);
  expect(await inTask('find * -type f | sort')).toBe('README.md\napi/uploads/a\nmoved\nserver/app');
});

test('ignored files that went along with a renamed folder are named', async () => {
  const { inTask, turn, back } = await taskWithTurns({
    'old/.gitignore': '.env\n',
    'web/.gitignore': '.env\n',
  });
  await inTask('echo key | tee old/.env >web/.env');
  await turn('git mv old new && echo >web/page');
  expect((await back()).said).toMatch(/no longer ignore them: new\/\.env$/);
});

test("a rebase is no turn's change and nobody's edit", async () => {
  const { box, inTask, turn, back, changed } = await taskWithTurns({ file: numbers(20) });
  await turn('sed -i 1s/line/first/ file && git commit -qam "feat: first"');
  await box.commit(box.repo, { theirs: '' }, 'feat: theirs');
  await turn('git rebase -q main && sed -i 9s/line/second/ file && git commit -qam "feat: second"');
  expect(await changed({ turn: 2 })).toEqual(['file +1 -1']);
  await box.commit(box.repo, { file: `${numbers(20)}more\n` }, 'feat: more');
  await sync(contextIn(box), {});
  expect(await back()).toMatchObject({ kept: [], said: expect.stringContaining('ad sync a') });
  expect(await inTask('git status --short; git log --format=%s')).toBe('feat: first\nchore: start');
});

test('a child that is rewound to before its parent landed follows that parent again', async () => {
  const box = await workplace();
  await box.commit(await taskWith(box, 'parent', { file: 'one\n' }), { file: 'two\n' }, 'fix: parent');
  const { turn, back } = await taskWithTurns({}, box, '--base', 'parent');
  await turn('echo three >file && git commit -qam "feat: kept"');
  await turn('echo four >file && git commit -qam "feat: bad"');
  await land(box, 'parent', { strategy: 'squash' });
  await box.ad('undo', '--purge', '-y');
  await sh(box, box.repo, PRUNE);
  await back();
  await eventually(() => subjects(box, 'main..feat/a')).toEqual(['feat: kept']);
});

test('it refuses a busy agent and a stopped rebase, and tells the agent once, with its next prompt', async () => {
  const { box, agent, inTask, prompt, turn, back, changed } = await taskWithTurns({ file: '' });
  await prompt();
  await inTask('echo mine >file && git commit -qam "feat: mine"');
  await expect(back()).rejects.toMatchObject({ code: 'busy' });
  expect(await changed({ turn: 1 })).toEqual(['file +1 -0']);
  await agent.fire('StopFailure', { error: 'overloaded' });
  await box.commit(box.repo, { file: 'theirs' }, 'feat: theirs');
  await box.tryAd('wait', 'a');
  await inTask('git rebase main || true');
  await expect(back()).rejects.toThrow('A rebase is under way');
  await inTask('git rebase --abort');
  await back();
  expect((await agent.fire('PostToolUse', { tool_name: 'Read', agent_id: 'late' })).stdout).toBe('');
  expect(await turn('true')).toMatch(/rewound this worktree.* before turn 1.*: file/);
  expect(await turn('true')).toBe('');
  expect(await box.ad('log', 'a')).toMatch(/turn {2}1 {2}failed.*rewound {2}to turn 0/s);
});

test("with no watcher to take it in time, a checkpoint still tells the user's edits from the turn's", async () => {
  const { box, agent, inTask, back, changed } = await taskWithTurns({ file: '' });
  await until(() => box.record(agent.id)?.state === 'idle_prompt', 20_000);
  signal(box.watcherPid, 'SIGSTOP');
  await inTask('echo mine >before');
  await agent.fire('UserPromptSubmit', { prompt: 'Go' });
  await inTask('sleep 0.02; echo >file && git commit -qam "feat: turn" && echo >made');
  await agent.fire('Stop');
  await inTask('sleep 0.02; echo mine >after');
  expect(await changed({ turn: 'last' })).toEqual(['file +1 -0', 'made +1 -0']);
  await back();
  expect(await inTask('git status --short; git log --format=%s')).toBe('?? after\n?? before\nchore: start');
});

test('what ad sends to a shell is a turn if it changes something, and the shell is told nothing', async () => {
  const box = await workplace();
  const directory = await shellTask(box, 'a');
  box.write(join(directory, 'mine'), 'mine');
  await box.ad('send', 'a', 'echo theirs >mine', '--wait');
  await box.ad('send', 'a', 'true', '--wait');
  expect(await box.ad('rewind', 'a')).toContain('as it was before turn 1');
  await box.ad('send', 'a', 'cat mine >copy', '--wait');
  expect(box.read(join(directory, 'copy'))).toBe('mine');
  expect(await box.tryAd('diff', 'a', '--turn', '3')).toMatchObject({
    exitCode: 1,
    stderr: 'ad: a has had only 2 turns.',
  });
});

test('checkpoints go and come back with their task, are erased with it, and are thinned out', async () => {
  const { box, inTask, turn, back, record } = await taskWithTurns();
  await turn('echo one >file');
  await turn('echo two >file && git add . && git commit -qm "feat: two" && echo three >file');
  await turn('git reset -q --hard main');
  const task = record();
  const timeline = loadTimeline(task);
  timeline.checkpoints.splice(
    4,
    0,
    ...Array(120)
      .fill(timeline.checkpoints[0])
      .map((each) => ({ ...each, turn: -1 })),
  );
  saveTimeline(task, timeline);
  await onBehalfOf(contextIn(box), () => thinOut(task, timeline));
  expect(await inTask(`cat ${checkpointPath(task, 'files')}/*`)).toBe('three');
  await expect(back({ to: 1 })).rejects.toThrow('The oldest is of turn 2');

  await remove(contextIn(box), { ref: 'a', force: true });
  await sh(box, box.repo, PRUNE);
  await undo(contextIn(box), {});
  await box.ad('stop', 'a');
  await back({ to: 2 });
  expect(await inTask('cat file; git log -1 --format=%s')).toBe('three\nfeat: two');
  await remove(contextIn(box), { ref: 'a', force: true });
  await box.ad('undo', '--purge', '-y');
  expect(existsSync(checkpointPath(task))).toBe(false);
});

test('edits to files that git ignores or overlooks survive a rewind and its undo', async () => {
  const { inTask, turn, back } = await taskWithTurns({ config: 'config\n', hidden: 'hidden\n' });
  await turn(
    'git rm -q --cached config && echo config >.gitignore && echo agent >hidden && git commit -qam "feat: untrack"',
  );
  await inTask('git update-index --assume-unchanged hidden && echo mine >>hidden');
  expect(await back()).toMatchObject({ changed: ['.gitignore', 'config'], skipped: [{ path: 'hidden' }] });
  await back({ undo: true });
  await inTask('sleep 0.02; echo mine >>config');
  expect((await back()).kept).toContain('config');
  expect(await inTask('cat config hidden')).toBe('config\nmine\nagent\nmine');
});

test('an agent without hooks hears of a rewind with the next message, unless it was taken back', async () => {
  const box = await workplace();
  box.settings(installMender(box, 'echo >made; sleep 2'));
  await menderTask(box, 'a');
  await box.ad('send', 'a', 'do not merge or push', '--wait');
  await box.ad('rewind', 'a');
  await box.ad('rewind', 'a', '--undo');
  await box.ad('send', 'a', 'first');
  await box.ad('rewind', 'a');
  await box.ad('send', 'a', 'second');
  expect(heard(box)).toMatch(/~first.*\n.*~Note from ad: .*before turn 1.*made — second/);
});

test('what a filter keeps from git is named, and comes back with the undo', async () => {
  const { inTask, turn, back } = await taskWithTurns({
    '.gitattributes': 'book filter=strip\n',
    book: 'cell\n',
  });
  await inTask("git config filter.strip.clean 'sed /^OUT/d'");
  await turn('echo agent >book');
  await inTask('echo OUT >>book');
  expect((await back()).said).toMatch(/filter.*: book/);
  await back({ undo: true });
  expect(await inTask('cat book')).toBe('agent\nOUT');
});

test("the repository's merge drivers have no say in which edits are kept", async () => {
  const files = {
    '.gitattributes': 'ours merge=ours\nunion merge=union\n',
    ours: numbers(20),
    union: numbers(2),
  };
  const { inTask, turn, back } = await taskWithTurns(files);
  await inTask('git config merge.ours.driver true');
  await turn('sed -i 1s/line/agent/ ours union');
  await inTask('sed -i 18s/line/mine/ ours && sed -i 2s/line/mine/ union');
  expect(await back()).toMatchObject({ kept: ['ours'], overwritten: ['union'] });
  expect(await inTask('grep -v line ours union')).toBe('ours:mine 18');
});

test("a rewind keeps the user's new file in a folder that the turn had renamed", async () => {
  const { inTask, turn, back } = await taskWithTurns({ 'lib/x': numbers(9) });
  await turn('git mv lib src');
  await inTask('echo mine >src/mine');
  expect(await back()).toMatchObject({ overwritten: [], kept: ['src/mine'] });
  expect(await inTask('ls lib/* src/*')).toBe('lib/x\nsrc/mine');
});
