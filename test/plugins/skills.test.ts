import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/generated.ts';
import { adapterNamed } from '../../src/agents/registry.ts';
import { faultsInMarkdown } from '../support/command-lines.ts';
import { ROOT } from '../support/sandbox.ts';
import { workplace } from '../support/setup.ts';

const SKILLS = 'chore delegate feature fix implement investigate lead peek pr rca refactor'.split(' ');
const HOSTS = ['claude-code', 'codex'];
const generated = await generatedFiles();
const skill = (host, name) => readFileSync(join(ROOT, 'adapters', host, 'skills', name, 'SKILL.md'), 'utf8');
const everySkill = HOSTS.flatMap((host) => SKILLS.map((name) => skill(host, name))).join('\n');

test.each(HOSTS)('%s has the ten skills, and no file that has lost its source', (host) => {
  const folder = `adapters/${host}/skills`;
  expect(readdirSync(join(ROOT, folder)).sort()).toEqual(SKILLS);
  const orphans = readdirSync(join(ROOT, folder), { recursive: true })
    .map((path) => `${folder}/${path}`)
    .filter((path) => statSync(join(ROOT, path)).isFile() && !(path in generated));
  expect(orphans).toEqual([]);
});

test.each(SKILLS)("%s speaks each host's own language", (name) => {
  const [claude, codex] = HOSTS.map((host) => skill(host, name));
  expect(claude).toContain('$ARGUMENTS');
  expect(claude).not.toMatch(/\{\{|\$agent-dashboard:|spawn_agent|require_escalated/);
  expect(codex).toContain('require_escalated');
  expect(codex).not.toMatch(/\{\{|\/agent-dashboard:|\$ARGUMENTS|PlanMode|argument-hint/);
});

test.each(SKILLS)('%s is invoked by its full name', (name) => {
  expect(adapterNamed('claude').invokeSkill(name, 'it')).toBe(`/agent-dashboard:${name} it`);
  expect(adapterNamed('codex').invokeSkill(name, 'it')).toBe(`$agent-dashboard:${name} it`);
});

test('every subagent that a skill names exists', () => {
  const named = [...everySkill.matchAll(/`agent-dashboard:([\w-]+)`/g)].map(([, name]) => `${name}.md`);
  expect(readdirSync(join(ROOT, 'adapters/claude-code/agents'))).toEqual(expect.arrayContaining(named));
});

test('every ad command that a skill names exists, with the flags that it is given', () => {
  expect(everySkill).toContain('`ad merge');
  expect(faultsInMarkdown(everySkill)).toEqual([]);
});

test('no flag is named apart from its command, where it would go unchecked', () => {
  expect(everySkill.match(/`--[a-z][^`]*`/g)).toBeNull();
});

test('outside a task, the commands of a skill make a worktree and claim it', async () => {
  const box = await workplace({ '.gitignore': '.env\n' });
  box.write('.env', 'KEY=1\n');
  await box.ad('report', 'running');
  expect((await box.tryAd('path')).failed).toBe(true);
  const [, commands] = /```sh\n([^`]+)```/.exec(skill('claude-code', 'fix'));
  await box.must('sh', ['-ec', commands.replaceAll('<name>', 'crash').replace('<base>', 'main')]);

  const directory = box.worktree('crash');
  await expect
    .poll(() => box.row('crash'))
    .toMatchObject({ kind: 'fix', branch: 'fix/crash', directory, pane: box.env.TMUX_PANE });
  expect(await box.must('ad', ['path'], { cwd: directory })).toBe(directory);
  expect(box.read(join(directory, '.env'))).toBe('KEY=1\n');
});
