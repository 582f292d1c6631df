import { type Stage, withStage } from '../../demo/stage.ts';
import { oneLine } from '../../text/plain.ts';
import { broken, type Finding, fine } from '../finding.ts';

/** With what some tmux or shell has been known to garble. */
const WORDS = '$HOME é #{host};';
const SCRIPT = `printf '%s? ' '${WORDS}'; read -r answer; [ "$answer" = '${WORDS}' ]`;
const SETTINGS = `[notifications]
enabled = false

[agents.probe]
command = "/bin/sh"
screen = { question = '[?]$', idle_prompt = '^>' }
`;

/** Runs the commands themselves on a tmux server of its own, so that it fails wherever they would. */
export function checkSession(): Promise<Finding> {
  return withStage(async (stage) => {
    stage.env.SHELL = '/bin/sh';
    stage.write('.agent-dashboard/settings.toml', SETTINGS);
    await stage.startTmux(['/bin/sh']);
    const fault = await firstFault(stage);
    return fault ? broken(fault) : fine('one starts in tmux, asks a question, takes the answer and ends');
  });
}

async function firstFault(stage: Stage): Promise<string | undefined> {
  const started = await stage.run('ad', ['run', '-d', '--', '/bin/sh', '-c', SCRIPT]);
  const id = /^[\da-f-]{36}$/m.exec(started.output)?.[0];
  if (!id) return `in a trial, "ad run" said: ${oneLine(started.output)}`;
  const steps = [
    { args: ['wait', id, '--timeout', '15'], says: `probe needs input: ${WORDS}?` },
    { args: ['send', id, '--wait', '--timeout', '15', WORDS], says: 'probe finished' },
  ];
  for (const { args, says } of steps) {
    const { output } = await stage.run('ad', args);
    if (!output.split('\n').includes(says)) return `in a trial, "ad ${args[0]}" said: ${oneLine(output)}`;
  }
  return undefined;
}
