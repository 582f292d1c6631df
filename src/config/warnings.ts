import type { Settings } from './schema.ts';

export type Doubt = [path: string[], message: string];

/** Values that are allowed, but cannot do what their writer meant. */
export function warningsAboutSettings({ gates, worktrees, tmux }: Settings): Doubt[] {
  const doubts: Doubt[] = [];
  for (const pattern of gates?.protected ?? []) {
    const flaw = flawInBranchPattern(pattern);
    if (flaw) doubts.push([['gates', 'protected'], `has "${pattern}", which ${flaw}`]);
  }
  // In double quotes, the \t of "..\trees" has become a tab.
  if (/[\\\t\n\r\f\b]/.test(worktrees?.dir ?? ''))
    doubts.push([['worktrees', 'dir'], 'has a backslash, which does not separate folders. Use /']);
  if (/^(\$|%\w+%)/.test(worktrees?.dir ?? ''))
    doubts.push([['worktrees', 'dir'], 'starts with a variable, which is not expanded. Use ~ for your home']);
  for (const [group, colour = ''] of Object.entries(tmux?.colours ?? {})) {
    if (/^[a-f\d]{6}$/.test(colour))
      doubts.push([['tmux', 'colours', group], `needs a #, as in "#${colour}"`]);
  }
  return doubts;
}

function flawInBranchPattern(pattern: string): string | undefined {
  if (/[\s,]/.test(pattern)) return 'is taken as one name. Put each branch in quotes of its own';
  if (/[\\?[^~:]/.test(pattern)) return 'no branch can match. The only wildcard is *';
  if (/^(refs\/heads|origin)\//.test(pattern))
    return 'is not how a local branch is named. Leave out the prefix';
  const lower = pattern.toLowerCase();
  const isMiscased = pattern !== lower && (lower === 'main' || lower === 'master');
  return isMiscased ? `does not protect ${lower}. Letter case counts in a branch's name` : undefined;
}
