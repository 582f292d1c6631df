import { inNodeStarts, timeOf } from './measure.ts';
import { scene } from './scene.ts';

async function newTask(box, scale) {
  await scene(box, { sessions: 20 * scale, files: 100 * scale });
  return inNodeStarts(box, (run) => {
    const bare = `git worktree add -q -b bare-${run} ../bare-${run} && tmux new-window -d`;
    return timeOf(box, 'ad', ['new', `task-${run}`, '-d', '-a', 'claude']) - timeOf(box, 'sh', ['-c', bare]);
  });
}

export const taskBenchmarks = [{ rows: [['`ad new`, over bare git and tmux', 8]], run: newTask }];
