import { onTestFinished } from 'vitest';
import { Sandbox } from './sandbox.ts';

/** A sandbox that goes when the test ends. */
export function emptySandbox(options) {
  const box = new Sandbox(options);
  onTestFinished(() => box.dispose());
  return box;
}

/** A person in their own tmux, in a repository with one commit of these files. */
export async function workplace(files = {}) {
  const box = emptySandbox();
  await box.initRepo(files);
  await box.enterTmux();
  return box;
}

/** Makes a task with a shell in it, and returns its worktree once the shell is at its prompt. */
export async function shellTask(box, name, ...flags) {
  const { directory } = JSON.parse(await box.ad('new', name, '-d', '-a', 'shell', '--json', ...flags));
  return directory;
}
