import { spawnSync } from 'node:child_process';
import { TestRunner } from 'vitest';
import { onBehalfOf } from '../../src/host/caller.ts';
import { contextIn, newTask } from './context.ts';
import { serveGitHub } from './github-server.ts';
import { emptySandbox, workplace } from './setup.ts';

function skipWithoutGh() {
  if (process.env.AD_TEST_NO_SKIPS) return;
  const { skip } = TestRunner.getCurrentTest().context;
  skip(!process.env.AD_TEST_GH, 'Set AD_TEST_GH to a folder that holds gh.');
  const flags = process.getuid() === 0 ? ['--net'] : ['--net', '--map-root-user'];
  skip(
    spawnSync('unshare', [...flags, 'true']).status !== 0,
    'gh runs only in a network namespace of its own.',
  );
}

/** A workplace with the real gh and a GitHub of its own. Its tests fail while `broken` exists. */
export async function onGitHub() {
  skipWithoutGh();
  const box = await workplace();
  box.settings('[test]\ncommand = "test ! -e broken"\n');
  return { box, github: await serveGitHub(box) };
}

/** The same, with the task `login`, which has one commit. */
export async function withWork() {
  const { box, github } = await onGitHub();
  const { directory } = await newTask(contextIn(box), { words: ['login'], agent: 'shell' });
  await box.commit(directory, { login: '1' }, 'feat: add login\n\nPeople asked.');
  return { box, github, directory, head: () => box.git('rev-parse', 'feat/login') };
}

/** An open pull request, with no tmux and no watcher to ask about it. `call` runs a function of src/github there. */
export async function lonePullRequest() {
  skipWithoutGh();
  const box = emptySandbox();
  await box.initRepo();
  const github = await serveGitHub(box);
  github.git(github.origin, 'branch', 'patch', 'main');
  const call = (work, ...args) => onBehalfOf(contextIn(box), () => work(box.repo, ...args));
  return { box, github, call, url: github.open('patch').url };
}
