/** What stands in for a setting that is left out. The manual and the editors' schema are written from this. */
export const DEFAULTS = {
  'worktrees.dir': '../worktrees',
  'test.on': ['merge'],
  'test.timeout': 900,
  'merge.strategy': 'rebase' as const,
  'tmux.keys': { pick: 'a', next: 'A' },
};
