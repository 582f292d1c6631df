import { readFileSync } from 'node:fs';

export const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Each plugin gets its own copy, because installing one copies only its folder. */
export const hookScript = (): string => readFileSync('shell/hook.sh', 'utf8');

export const PLUGIN = 'agent-dashboard';

/** What Claude Code's and Codex's manifests have in common. */
export function manifest() {
  const { version, license }: { version: string; license: string } = JSON.parse(
    readFileSync('package.json', 'utf8'),
  );
  const description = "Reports this session to ad, and brings ad's workflow skills.";
  return { name: PLUGIN, version, description, author: { name: 'The agent-dashboard maintainers' }, license };
}
