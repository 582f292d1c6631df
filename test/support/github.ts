import { spawnSync } from 'node:child_process';
import { TestRunner } from 'vitest';
import { onBehalfOf } from '../../src/host/caller.ts';
import { contextIn } from './context.ts';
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

/** An open pull request, with no tmux and no watcher to ask about it. `call` runs a function of src/github there. */
export async function lonePullRequest() {
  skipWithoutGh();
  const box = emptySandbox();
  await box.initRepo();
  const github = await serveGitHub(box);
  await github.push('patch', { patch: '' });
  const call = (work, ...args) => onBehalfOf(contextIn(box), () => work(box.repo, ...args));
  return { box, github, call, url: github.open('patch').url };
}
