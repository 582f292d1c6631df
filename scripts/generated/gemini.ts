import { readFileSync } from 'node:fs';
import { hookScript, json } from './parts.ts';

const REPORTED = ['SessionStart', 'BeforeAgent', 'Notification', 'AfterTool', 'AfterAgent', 'SessionEnd'];

function run(mode: string): object[] {
  // Gemini CLI starts the shell itself, so that shell's parent is the process that lasts.
  const command = `exec /bin/sh "\${extensionPath}/hooks/hook.sh" gemini "$PPID" ${mode}`;
  return [{ hooks: [{ type: 'command', name: 'agent-dashboard', command }] }];
}

export function files(): Record<string, string> {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  const description = 'Reports the state of each session to ad, and puts shell commands before its gates.';
  const hooks = {
    ...Object.fromEntries(REPORTED.map((event) => [event, run('report')])),
    BeforeTool: run('gate'),
  };
  return {
    'adapters/gemini/gemini-extension.json': json({ name: 'agent-dashboard', version, description }),
    'adapters/gemini/hooks/hooks.json': json({ hooks }),
    'adapters/gemini/hooks/hook.sh': hookScript(),
  };
}
