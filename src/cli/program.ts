import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { recoverIfNeeded } from '../app/context.ts';
import { Failure } from '../errors.ts';
import { caller } from '../host/caller.ts';
import { isHosted } from '../store/paths.ts';
import { notesOnly } from '../tasks/progress.ts';
import { note, print, printLastFailure, warn } from './output.ts';

/** Under their headings, in the order of the help. */
const HEADINGS = {
  Tasks: 'new test sync merge pr rename park rm undo prune',
  Reviewing: 'review diff comment rewind compare',
  'Finding what needs you': 'ls pick next open path log status',
  'Talking to a session': 'send approve reject wait',
  'Reading a session': 'peek tail diagrams cost explain',
  'Starting and ending sessions': 'run stop restart resume restore edit claim report',
  'Other machines': 'host move',
  'Setting up': 'demo setup tmux init trust doctor completions uninstall',
};

/** Where each command is defined. Only the file that is needed is loaded. */
const FILES: Record<string, () => Promise<Record<string, Command>>> = {
  test: () => import('./commands/test.ts'),
  compare: () => import('./commands/compare.ts'),
  completions: () => import('./commands/completions.ts'),
  demo: () => import('./commands/demo.ts'),
  'diff rewind': () => import('./commands/diff.ts'),
  doctor: () => import('./commands/doctor.ts'),
  edit: () => import('./commands/edit.ts'),
  'next open path': () => import('./commands/focus.ts'),
  'host move': () => import('./commands/host.ts'),
  'ls status': () => import('./commands/list.ts'),
  log: () => import('./commands/log.ts'),
  'merge sync': () => import('./commands/merge.ts'),
  'new': () => import('./commands/new.ts'),
  'park rename': () => import('./commands/park.ts'),
  pick: () => import('./commands/pick.ts'),
  pr: () => import('./commands/pr.ts'),
  'peek tail diagrams cost explain': () => import('./commands/read.ts'),
  'rm undo prune': () => import('./commands/remove.ts'),
  'restart resume restore': () => import('./commands/resume.ts'),
  'review comment': () => import('./commands/review.ts'),
  'setup uninstall': () => import('./commands/setup.ts'),
  'send approve reject wait stop': () => import('./commands/talk.ts'),
  tmux: () => import('./commands/tmux.ts'),
  'run claim report': () => import('./commands/track.ts'),
  'init trust': () => import('./commands/trust.ts'),
};

async function loadCommand(name: string): Promise<Command | undefined> {
  const [, load] = Object.entries(FILES).find(([names]) => names.split(' ').includes(name)) ?? [];
  return Object.values((await load?.()) ?? {}).find((command) => command.name() === name);
}

const COMMANDS = Object.entries(HEADINGS).flatMap(([heading, names]) =>
  names.split(' ').map((name) => ({ heading, name })),
);
/** The base and the records that count are on the machine that a host works for. */
const FROM_HOME = 'new sync merge land pr rename rm undo prune host move claim setup uninstall'.split(' ');
/** Errors are printed in one place. */
const QUIET = { outputError: () => {} };

const FIRST_STEPS = `
New here? "ad demo" shows it at work with scripted agents, and needs no account.
"ad <command> --help" has a command's flags and examples.`;

/** Every command, or only the one that is wanted if there is such a one. */
export async function loadProgram(wanted?: string): Promise<Command> {
  const program = new Command('ad')
    .description('Run many coding agents in tmux, see which one needs you, and land their work safely.')
    .usage('<command> [options]')
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'show this help')
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', FIRST_STEPS)
    .configureOutput(QUIET)
    .enablePositionalOptions()
    .exitOverride();
  const one = COMMANDS.find(({ name }) => name === (wanted === 'land' ? 'merge' : wanted));
  for (const { heading, name } of one ? [one] : COMMANDS) {
    const command = await loadCommand(name);
    if (!command) throw new Error(`No file defines "ad ${name}".`);
    program.commandsGroup(`${heading}:`);
    program.addCommand(command.exitOverride().configureOutput(QUIET));
  }
  return program.helpCommand('help [command]', "Show a command's flags and examples");
}

export async function run(args: string[]): Promise<void> {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (own.includes('--json')) process.once('beforeExit', printLastFailure);
  if (args.length === 0) return print((await import('./guidance.ts')).EVERYDAY);
  const word = args[args[0] === 'help' ? 1 : 0];
  const command = word?.startsWith('-') ? undefined : word;
  const names = ['land', 'help', ...COMMANDS.map(({ name }) => name)];
  if (command !== undefined && !names.includes(command))
    throw (await import('./guidance.ts')).noSuchCommand(command, names);
  if (args[0] && FROM_HOME.includes(args[0]) && isHosted())
    throw new Failure(
      `This task runs on a host. Only the user's own machine can run "ad ${args[0]}" for it.`,
      {
        hint: 'Commit the work, and say that it is ready.',
      },
    );
  const program = await loadProgram(args[0]);
  // The doctor repairs only when asked to, and completions are printed whenever a shell starts.
  if (args[0] !== 'doctor' && args[0] !== 'completions')
    program.hook('preAction', () => recoverIfNeeded({ ...caller(), progress: notesOnly(note, warn) }));
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) throw (await import('./guidance.ts')).misuseFrom(error.message, command);
  }
}
