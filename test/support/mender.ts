import { join } from 'node:path';
import { expect } from 'vitest';

/** Settings for an agent that notes what it is told, and answers each hand-back by running a script in its worktree. */
export function installMender(box, script) {
  box.write(
    join(box.bin, 'mender'),
    `#!/bin/sh
printf '\\033[?2004hagent: ready\\n'
while IFS= read -r line; do
  printf '%s\\n' "$line" >>"$HOME/heard"
  case $line in *'do not merge or push'*) ;; *) continue ;; esac
  echo 'agent: working'
  (${script}) >>"$HOME/mended" 2>&1 </dev/null
  echo 'agent: ready'
done
`,
  );
  box.write(join(box.home, 'heard'), '');
  return `[agents.mender]\ncommand = "mender"\nresume = []\nscreen = { running = "agent: working", idle_prompt = "agent: ready" }\n`;
}

export async function menderTask(box, name, ...flags) {
  await box.ad('new', name, '-d', '-a', 'mender', ...flags);
  await expect.poll(() => box.row(name)).toMatchObject({ state: 'idle_prompt' });
  return box.worktree(name);
}

export const heard = (box) => box.read(join(box.home, 'heard'));
