import type { Settings } from '../config/schema.ts';
import type { Group, State } from '../sessions/states.ts';

export interface Style {
  icon: string;
  colour: 'red' | 'yellow' | 'blue' | 'green' | 'magenta' | 'cyan';
}

/** Icons that every font has, so that groups can be told apart without colour. */
export const LOOKS: Record<Group, Style> = {
  BLOCKED: { icon: '!', colour: 'red' },
  WAITING: { icon: '?', colour: 'yellow' },
  RUNNING: { icon: '»', colour: 'blue' },
  REVIEW: { icon: '✓', colour: 'green' },
  PR: { icon: '↑', colour: 'magenta' },
  MERGED: { icon: '=', colour: 'cyan' },
};

export function wordFor(state: State): string {
  return state === 'idle_prompt' ? 'idle' : state;
}

/** The user's own icon and colour for the status line, where they have set one. */
export function statusLook(group: Group, { tmux }: Settings): { icon: string; colour: string } {
  const key = group.toLowerCase() as Lowercase<Group>;
  return {
    icon: tmux?.icons?.[key] ?? LOOKS[group].icon,
    colour: tmux?.colours?.[key] ?? LOOKS[group].colour,
  };
}
