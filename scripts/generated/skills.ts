import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import kinds from '../../worktrees/kinds.json';
import { PLUGIN } from './parts.ts';

const SOURCE = 'adapters/skills-src';
const SIGILS = { 'claude-code': '/', codex: '$' };
type Host = keyof typeof SIGILS;

const skillNames = () => readdirSync(`${SOURCE}/skills`).map((file) => basename(file, '.md'));

/** Fills in `{{skill:name}}`, `{{prefix}}` and `{{passage}}`. A host's own passage wins over the shared one. */
function expand(text: string, skill: string, host: Host): string {
  return text.replace(/\{\{(skill:)?([\w-]+)\}\}/g, (mark, invokes: string | undefined, name: string) => {
    if (invokes && skillNames().includes(name)) return `\`${SIGILS[host]}${PLUGIN}:${name}\``;
    if (name === 'prefix')
      return (Object.values(kinds).find((kind) => kind.skill === skill) ?? kinds.feature).prefix;
    const passage = [`${name}.${host}`, name].map((stem) => `${SOURCE}/passages/${stem}.md`).find(existsSync);
    if (invokes || !passage)
      throw new Error(`The ${skill} skill has ${mark}, which means nothing for ${host}.`);
    return expand(readFileSync(passage, 'utf8').trim(), skill, host);
  });
}

function flavours(skill: string): [string, string][] {
  const source = readFileSync(`${SOURCE}/skills/${skill}.md`, 'utf8');
  const forCodex = source.replace(/^(argument-hint|disable-model-invocation):.*\n/gm, '');
  const implicit = !source.includes('\ndisable-model-invocation: true\n');
  return [
    [`adapters/claude-code/skills/${skill}/SKILL.md`, expand(source, skill, 'claude-code')],
    [`adapters/codex/skills/${skill}/SKILL.md`, expand(forCodex, skill, 'codex')],
    [
      `adapters/codex/skills/${skill}/agents/openai.yaml`,
      `policy:\n  allow_implicit_invocation: ${implicit}\n`,
    ],
  ];
}

export function files(): Record<string, string> {
  return Object.fromEntries(skillNames().flatMap(flavours));
}
