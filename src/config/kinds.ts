import builtIn from '../../worktrees/kinds.json';
import type { Settings } from './schema.ts';

export interface Kind {
  name: string;
  prefix: string;
  skill?: string;
  agent?: string;
  summary?: string;
}

export const DEFAULT_KIND = 'feature';

/** The skills that our plugins may carry, as opposed to the user's own. */
export const WORKFLOW_SKILLS = Object.values(builtIn).map((kind) => kind.skill);

export function kindsIn(settings: Settings): Map<string, Kind> {
  const kinds = new Map<string, Kind>();
  for (const [written, kind] of [...Object.entries(builtIn), ...Object.entries(settings.kinds ?? {})]) {
    const name = written.toLowerCase();
    kinds.set(name, { name, prefix: `${name}/`, ...kinds.get(name), ...kind });
  }
  return kinds;
}
