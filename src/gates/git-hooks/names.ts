/** git behaves differently as soon as one of these exists, so they are forwarded only where the user has one. */
export const HOOKS_THAT_CHANGE_GIT = ['push-to-checkout', 'proc-receive'];

/** Those in which a gate can act. */
export const GATE_HOOKS = [
  'pre-commit',
  'pre-merge-commit',
  'commit-msg',
  'pre-push',
  'reference-transaction',
];

export const ALL_HOOKS = [
  ...['applypatch-msg', 'pre-applypatch', 'post-applypatch', 'sendemail-validate'],
  ...['pre-commit', 'pre-merge-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'],
  ...['pre-rebase', 'post-checkout', 'post-merge', 'post-rewrite', 'pre-push'],
  ...['pre-receive', 'update', 'post-receive', 'post-update'],
  ...['reference-transaction', 'post-index-change', 'pre-auto-gc'],
  ...['p4-changelist', 'p4-prepare-changelist', 'p4-post-changelist', 'p4-pre-submit'],
  ...HOOKS_THAT_CHANGE_GIT,
];

/** What the gates say to `ad doctor`, in a worktree where they act. */
export const PROBE_ANSWER = 'The gates were reached.';
