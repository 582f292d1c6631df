import { LOOKS } from '../../src/board/styles.ts';
import { DEFAULTS } from '../../src/config/defaults.ts';
import { RULES } from '../../src/gates/conventions/rules.ts';

export interface Setting {
  /** Markdown, with links as seen from docs/. */
  description: string;
  /** The default, where that is one value… */
  value?: unknown;
  /** …and otherwise in words. */
  otherwise?: string;
}

const fixed = (value: unknown, description: string): Setting => ({ value, description });
const varying = (otherwise: string, description: string): Setting => ({ otherwise, description });
const gate = (description: string): Setting => fixed(true, description);

function perGroup(table: string, part: 'icon' | 'colour', what: string): Record<string, Setting> {
  return Object.fromEntries(
    Object.entries(LOOKS).map(([group, look]) => [
      `tmux.${table}.${group.toLowerCase()}`,
      fixed(look[part], `${what} of ${group} in the status line`),
    ]),
  );
}

function screen(state: string, when: string): Record<string, Setting> {
  const description = `A regular expression for a line that your own agent shows ${when}`;
  return { [`agents.<name>.screen.${state}`]: varying('none', description) };
}

/** Every key but the commit rules, in the order of the manual. */
const SETTINGS: Record<string, Setting> = {
  agent: varying('the first on PATH', 'The [agent](agents.md) for new tasks'),
  'worktrees.dir': fixed(
    DEFAULTS['worktrees.dir'],
    'Tasks go in `<dir>/<repo>/<name>`. Relative to the primary checkout; `~` works.',
  ),
  'worktrees.base': varying('the default branch', 'The branch where tasks start and land'),
  'worktrees.setup': varying(
    'from the lock file',
    'A list of shell commands that [make a worktree ready](tasks.md#worktrees); `[]` for none',
  ),
  'worktrees.panes': fixed([], 'Commands that each get [a pane](tasks.md#worktrees) after the set-up'),
  'worktrees.teardown': fixed([], 'Commands that run [before a removal](tasks.md#worktrees)'),
  'test.command': varying("from the project's files", 'The shell command that runs the tests'),
  'test.on': fixed(
    DEFAULTS['test.on'],
    'When the [test gate](gates.md#the-test-gate) acts: any of `"merge"`, `"commit"`, `"push"`. With `"turn"`, the tests also run [after each turn](landing.md#testing-and-readiness).',
  ),
  'test.timeout': fixed(
    DEFAULTS['test.timeout'],
    'Seconds, up to 86400, for the tests, each set-up command before them, each teardown command, and a push with its hook',
  ),
  'merge.strategy': fixed(
    DEFAULTS['merge.strategy'],
    'How a task [lands](landing.md): `"rebase"`, `"squash"` or `"merge"`',
  ),
  'merge.push': fixed(DEFAULTS['merge.push'], 'Every merge [pushes](landing.md#pushing), as with `--push`'),
  'merge.attempts': fixed(
    DEFAULTS['merge.attempts'],
    'How often, up to 20, an [automatic landing](landing.md#automatic-landing) hands a failure back before it calls you',
  ),
  'queue.max_running': fixed(
    DEFAULTS['queue.max_running'],
    'The [queue](queue.md) starts a task while fewer agents than this work or are blocked; 0 holds it',
  ),
  'queue.max_review': varying('no limit', 'It starts none while this many tasks await review'),
  'hosts.<name>.destination': varying(
    'its name',
    'Where ssh finds that [host](hosts.md). Only your own settings can have hosts.',
  ),
  'hosts.<name>.path': varying('none', 'Folders to put in front of its PATH, with colons between'),
  'hosts.<name>.max_running': fixed(
    DEFAULTS['hosts.max_running'],
    'How many agents the queue and `--host any` give it',
  ),
  'hosts.<name>.copy_included': fixed(false, 'Ignored files such as `.env` may be copied to it'),
  'gates.protected': varying(
    'the default branch, `main` and `master`',
    'A list of the branches that the [gates](gates.md) protect. `*` stands for any run of characters.',
  ),
  'gates.strict': fixed(false, '[Guards every move](gates.md#strict) of a protected branch'),
  'gates.main_commit': gate('Refuses a commit on a protected branch'),
  'gates.commit_lint': gate('Refuses a commit message that breaks the [commit rules](#commit-rules)'),
  'gates.test': gate('Refuses work that has not passed the tests'),
  'gates.no_verify': gate("Denies an agent's command that skips git hooks"),
  'gates.destructive': gate(
    "Asks before an agent's [destructive command](gates.md#what-counts-as-destructive)",
  ),
  'gates.pr_skill': gate('Denies `gh pr create` outside the `pr` skill'),
  'gates.codex_write': gate('Denies handing work to Codex in a worktree where it could not write'),
  'gates.codex_delegation': gate('Tells an agent when to delegate to Codex, once its plan is approved'),
  'effort.default': varying("the agent's own", 'The reasoning [effort](#effort) at launch and at resume'),
  'effort.plan': varying(
    "`effort.default`, or the agent's own for that mode",
    'The reasoning [effort](#effort) in plan mode',
  ),
  'notifications.enabled': fixed(true, 'Whether you are [notified](picker.md#notifications)'),
  'notifications.sound': fixed(true, 'Whether a notification makes a sound'),
  'notifications.command': varying(
    "the desktop's, else tmux",
    'A shell command that notifies you. It gets the title as `$1` and the reason as `$2`.',
  ),
  'budget.session_usd': varying(
    'none',
    'Dollars for one session, past which [you are notified](agents.md#cost)',
  ),
  'budget.day_usd': varying('none', 'Dollars for all sessions in a day, past which you are notified'),
  'prices.<name>.input': varying(
    "the table's",
    'Dollars per million input tokens of the model of that name, for [cost](agents.md#cost). A price needs this and `output`.',
  ),
  'prices.<name>.output': varying("the table's", 'Dollars per million output tokens'),
  'prices.<name>.cache_read': varying('`input`', 'Dollars per million tokens read from the cache'),
  'prices.<name>.cache_write': varying('`input`', 'Dollars per million tokens written to the cache'),
  'tmux.keys.pick': fixed(DEFAULTS['tmux.keys'].pick, 'The key after the prefix that opens the picker'),
  'tmux.keys.next': fixed(
    DEFAULTS['tmux.keys'].next,
    'The key after the prefix that goes to whoever most needs you',
  ),
  ...perGroup('icons', 'icon', 'The icon'),
  ...perGroup('colours', 'colour', 'The tmux colour'),
  'kinds.<name>.prefix': varying(
    "a built-in kind's own, else `<name>/`",
    'What the branches of this [kind](tasks.md) start with. A new name adds a kind.',
  ),
  'kinds.<name>.skill': varying(
    "a built-in kind's own, else none",
    'The [skill](agents.md#skills) that the agent starts with',
  ),
  'kinds.<name>.agent': varying('`agent`', 'The agent for tasks of this kind'),
  'agents.<name>.command': varying(
    "the agent's name, or `$SHELL` for `shell`",
    'The program that starts the agent. A new name adds [an agent of your own](agents.md#an-agent-of-your-own).',
  ),
  'agents.<name>.args': fixed([], 'Its arguments. For your own agent, `{id}` and `{prompt}` are filled in.'),
  'agents.<name>.resume': varying(
    'none',
    'Arguments that are added to reopen a conversation of your own agent',
  ),
  ...screen('permission', 'when it asks for permission'),
  ...screen('plan', 'when it has a plan to review'),
  ...screen('question', 'when it asks a question'),
  ...screen('error', 'when it has failed'),
  ...screen('running', 'while it works'),
  ...screen('idle_prompt', 'at its prompt'),
  'agents.<name>.keys.approve': varying(
    'none',
    "A list of tmux's key names that `ad approve` presses in your own agent",
  ),
  'agents.<name>.keys.reject': varying('none', 'The keys that `ad reject` presses in your own agent'),
  'agents.<name>.keys.interrupt': fixed(['C-c'], 'The keys that `ad stop --turn` presses in your own agent'),
};

export const RULE_PREFIX = 'gates.commit_rules.';

/** In the order of the manual; the commit rules come last. */
export function inOrder(keys: string[]): string[] {
  const unknown = Object.keys(SETTINGS).find((key) => !keys.includes(key));
  if (unknown) throw new Error(`${unknown} is described, but is not a setting.`);
  return [...new Set([...Object.keys(SETTINGS), ...keys.toSorted()])];
}

export function settingAt(key: string): Setting {
  if (key.startsWith(RULE_PREFIX)) {
    const name = key.slice(RULE_PREFIX.length);
    return fixed(
      RULES[name] ?? [0],
      `commitlint's rule ${name}: [level, "always" or "never", value]. Level 0 is off, 1 warns and 2 refuses.`,
    );
  }
  const setting = SETTINGS[key];
  if (!setting) throw new Error(`Describe the setting ${key} in scripts/generated/settings-table.ts.`);
  return setting;
}
