import { expect } from 'vitest';
import { changedFiles } from '../../src/app/diff.ts';
import { rewind } from '../../src/app/rewind.ts';
import { wait } from '../../src/app/wait.ts';
import { loadTimeline } from '../../src/tasks/checkpoints/timeline.ts';
import { contextIn } from './context.ts';
import { sh } from './landing.ts';
import { workplace } from './setup.ts';
import { agentTask } from './stand-in.ts';

/** The task `a`, whose agent's turns are shell scripts between its hooks. */
export async function taskWithTurns(files = {}, box = undefined, ...flags) {
  box ??= await workplace(files);
  const agent = await agentTask(box, 'a', ...flags);
  const directory = box.worktree('a');
  const inTask = (script) => sh(box, directory, script);
  const record = () => JSON.parse(box.read(`${box.state}/tasks/${box.record(agent.id).task_id}.json`));
  const prompt = async () => {
    const { stdout } = await agent.fire('UserPromptSubmit', { prompt: 'Go' });
    // An agent that is starting is running too.
    await expect
      .poll(() => box.record(agent.id))
      .toMatchObject({ state: 'running', turn_began_at: expect.any(String) });
    await expect
      .poll(() => loadTimeline(record()).sessions[agent.id]?.began)
      .toBe(box.record(agent.id).turn_began_at);
    return stdout;
  };
  const turn = async (script) => {
    const told = await prompt();
    await inTask(script);
    await agent.fire('Stop');
    await wait(contextIn(box), { refs: ['a'] });
    return told;
  };
  /** The commit, the index, and every file that is not ignored with its mode and bytes. */
  const state = () =>
    inTask(`git rev-parse HEAD; git branch --show-current; git ls-files --stage; git status --porcelain -uall
      git ls-files -zco --exclude-standard | sort -zu | xargs -0 sh -c 'for f; do
        if [ -L "$f" ]; then readlink "$f"; elif [ -f "$f" ]; then ls -l "$f" | cut -c1-10; cksum "$f"; fi; done' sh`);
  const back = async (options) => {
    const context = contextIn(box);
    return { ...(await rewind(context, { ref: 'a', ...options })), said: context.said.join('\n') };
  };
  const changed = async (options) =>
    (await changedFiles(contextIn(box), { ref: 'a', ...options })).map(
      ({ path, added, removed }) => `${path} +${added} -${removed}`,
    );
  return { box, agent, directory, inTask, record, prompt, turn, state, back, changed };
}

export const numbers = (length) => Array.from({ length }, (_, at) => `line ${at + 1}\n`).join('');
