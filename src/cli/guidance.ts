import { Misuse } from '../errors.ts';
import { likeliest } from '../text/nearest.ts';

/** What bare `ad` prints. It fits 80 columns by 24 lines, with the prompt above and below. */
export const EVERYDAY = `ad runs coding agents side by side in tmux, and lands their work safely.

  ad new -p "Add a form"  Start a task: a branch, a worktree and an agent
  ad pick                 Do all of this from one popup (in tmux: prefix a)
  ad ls                   List the tasks, most urgent first
  ad open <task>          Go to its window

  ad send <task> "…"      Tell its agent something, or answer its question
  ad approve <task>       Allow what it asks for; "ad reject" refuses
  ad review <task>        Read its changes, and comment on them
  ad rewind <task>        Take back its last turn

  ad test <task>          Run its tests
  ad merge <task>         Test it and land it; with --auto, once it is done
  ad pr <task>            Open its pull request
  ad sync                 Fetch, and rebase the tasks

  ad park <task>          Put it aside, with its files and its conversation
  ad rm <task>            Remove it; "ad undo" brings it back

Every command: ad --help    One command: ad merge --help    A tour: ad demo`;

/** What people type when they mean a command, from git, tmux, docker and plain English. */
const MEANINGS: [words: string, command: string, does: string][] = [
  ['add create start spawn launch task branch worktree', 'new', 'start a task'],
  ['queue enqueue schedule todo', 'new --queue', 'queue a task'],
  ['fork clone copy', 'new --fork <task>', 'fork a task'],
  ['list ps tasks agents sessions show', 'ls', 'list the tasks'],
  ['dashboard ui tui menu board popup picker top', 'pick', 'open the picker'],
  ['attach switch checkout go goto jump focus', 'open', "go to a task's window"],
  ['cd dir pwd where', 'path', "print a task's folder"],
  ['show info inspect describe view', 'peek', 'see what an agent is doing'],
  ['logs output cat', 'tail', "print the end of an agent's pane"],
  ['logs history events', 'log', 'see what has happened'],
  ['show changes', 'diff', "see a task's changes"],
  ['tell say ask reply answer prompt message msg', 'send', 'tell an agent something'],
  ['allow accept yes ok confirm', 'approve', 'allow what an agent asks for'],
  ['deny refuse decline no', 'reject', 'refuse what an agent asks for'],
  ['pause suspend archive shelve stash hide close sleep', 'park', 'put a task aside'],
  ['pause interrupt cancel abort', 'stop --turn', 'interrupt an agent'],
  ['kill quit exit end', 'stop', 'end an agent'],
  ['continue unpark unpause wake reopen', 'resume', 'bring an agent back'],
  ['revert rollback reset back', 'rewind', 'take back a turn'],
  ['check verify tests', 'test', "run a task's tests"],
  ['finish done ship complete apply', 'merge', 'land a task'],
  ['commit', 'merge -m <message>', "commit a task's work and land it"],
  ['push', 'merge --push', 'land a task and push its base'],
  ['push publish submit mr', 'pr', 'push a task and open its pull request'],
  ['pull fetch rebase update refresh', 'sync', 'fetch, and rebase the tasks'],
  ['remove delete del drop discard destroy close', 'rm', 'remove a task'],
  ['clean cleanup gc tidy', 'prune', 'remove the tasks that have landed'],
  ['recover undelete', 'undo', 'bring back a removed task'],
  ['mv move', 'rename', 'rename a task'],
  ['usage tokens costs spend', 'cost', 'see tokens and cost'],
  ['install config configure settings', 'setup', 'set ad up'],
  ['diagnose health debug', 'doctor', 'find what is broken'],
  ['version', '--version', 'print the version'],
];

/** Suggests by meaning, and by spelling only what is a slip of the finger away. */
export function noSuchCommand(word: string, commands: string[]): Misuse {
  const meant = MEANINGS.filter(([words]) => words.split(' ').includes(word.toLowerCase()));
  const near = likeliest(word, commands);
  const hints = meant.map(([, command, does]) => `To ${does}: ad ${command}`);
  const hint = hints.join('\n') || (near ? `Did you mean: ad ${near}` : 'See the commands with: ad --help');
  return new Misuse(`There is no command "${word}".`, { hint });
}

/** What commander says of a wrong command line, in the shape of every other error. */
export function misuseFrom(message: string, command: string | undefined): Misuse {
  const [problem = '', suggestion] = message.replace(/^error: /, '').split(/\n\((Did you mean .*)\)$/);
  const sentence = problem.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
  const help = `See how it is used: ${['ad', command, '--help'].filter(Boolean).join(' ')}`;
  return new Misuse(sentence, { hint: [suggestion, help].filter(Boolean).join('\n') });
}
