import { join } from 'node:path';
import { readText } from '../../src/host/files.ts';
import { workplace } from './setup.ts';

/** An agent that notes its start, waits while `~/hold-<task>` exists, and runs the last line of each prompt as a script. */
export async function withWorker(settings = '', files = {}) {
  const box = await workplace(files);
  box.write(
    join(box.bin, 'worker'),
    `#!/bin/sh
echo "$AD_TASK $SECRET" >>"$HOME/started"
# On a busy machine, a whole turn could pass between two looks at its screen.
is_seen() {
  record=$(grep -ls "\\"launch_id\\": \\"$AD_LAUNCH" "\${AGENT_DASHBOARD_DIR:-$HOME/.agent-dashboard}"/agents/*.json) || return
  grep -q '"state": "running"' "$record" && ! grep -q '"phase": "\\(starting\\|awaiting_prompt\\)"' "$record"
}
work() {
  echo 'agent: working'; sleep 1.2
  [ -z "$1" ] || for _ in $(seq 100); do is_seen && break; sleep 0.1; done
  while [ -e "$HOME/hold-$AD_TASK" ]; do sleep 0.1; done
  printf '%s\\n' "$1" | tee -a "$HOME/heard" | tail -n 1 | sh >>"$HOME/worked" 2>&1
  echo 'agent: ready'
}
work "$1"
while IFS= read -r line; do work "$line"; done
`,
  );
  const screen = '{ running = "agent: working", idle_prompt = "agent: ready" }';
  box.settings(`agent = "worker"\n${settings}\n[agents.worker]\ncommand = "worker"\nscreen = ${screen}\n`);
  const hold = (name) => box.write(join(box.home, `hold-${name}`), '');
  const release = (name) => box.must('rm', [join(box.home, `hold-${name}`)]);
  const started = () =>
    (readText(join(box.home, 'started')) ?? '')
      .split('\n')
      .filter(Boolean)
      .map((line) => line.trim());
  return { box, hold, release, started };
}

export const committing = (file, text = file) =>
  `echo ${text} >${file} && git add -A && git commit -qm 'feat: ${file}'`;
