import { existsSync } from 'node:fs';
import { WORKFLOW_SKILLS } from '../config/kinds.ts';
import { namesIn } from '../host/files.ts';
import { shipped } from '../host/installation.ts';

export const PLUGIN_NAME = 'agent-dashboard';

/** A skill's full name in one of our plugins. A skill of the user's own keeps the name they gave. */
export function qualifiedSkill(plugin: string, skill: string): string | undefined {
  if (existsSync(shipped('adapters', plugin, 'skills', skill, 'SKILL.md'))) return `${PLUGIN_NAME}:${skill}`;
  return WORKFLOW_SKILLS.includes(skill) ? undefined : skill;
}

/** Every skill that a plugin of ours has. */
export function shippedSkills(): string[] {
  return namesIn(shipped('adapters', 'claude-code', 'skills'));
}
