export const STRATEGIES = ['rebase', 'squash', 'merge'] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** What stands in for a setting that is left out. The manual and the editors' schema are written from this. */
export const DEFAULTS = {
  'worktrees.dir': '../worktrees',
  'test.on': ['merge'],
  'test.timeout': 900,
  'merge.strategy': 'rebase' as const,
  'merge.push': false,
  'merge.attempts': 3,
  'queue.max_running': 4,
  'hosts.max_running': 4,
  'tmux.keys': { pick: 'a', next: 'A' },
};
