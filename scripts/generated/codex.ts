import { readFileSync } from 'node:fs';
import { json } from './parts.ts';

const SOURCE = 'adapters/claude-code';

/** Codex fills in no arguments: the request is the rest of the message that names the skill. */
function skill(name: string): string {
  return readFileSync(`${SOURCE}/skills/${name}/SKILL.md`, 'utf8')
    .replace(/^(argument-hint|disable-model-invocation):.*\n/gm, '')
    .replace(':\n\n$ARGUMENTS', " is the rest of the user's message.");
}

export function files(): Record<string, string> {
  const { name, version } = JSON.parse(readFileSync(`${SOURCE}/.claude-plugin/plugin.json`, 'utf8'));
  const manifest = { name, version, description: "Brings ad's workflow skills.", skills: './skills/' };
  return {
    'adapters/codex/.codex-plugin/plugin.json': json(manifest),
    'adapters/codex/skills/feature/SKILL.md': skill('feature'),
  };
}
