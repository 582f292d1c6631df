import { spawnSync } from 'node:child_process';
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { Misuse } from '../errors.ts';
import { shipped } from '../host/installation.ts';
import { orphanedEntries } from '../store/orphans.ts';
import { noteFailure, printLastFailure } from './output.ts';

/** Under their headings, in the order of the help. */
const COMMANDS: Record<string, Record<string, () => Promise<{ command: Command }>>> = {
  Tasks: {
    new: () => import('./commands/new.ts'),
    test: () => import('./commands/test.ts'),
    diff: () => import('./commands/diff.ts'),
    merge: () => import('./commands/merge.ts'),
    pr: () => import('./commands/pr.ts'),
    rm: () => import('./commands/rm.ts'),
    undo: () => import('./commands/undo.ts'),
    prune: () => import('./commands/prune.ts'),
  },
  'Finding what needs you': {
    ls: () => import('./commands/ls.ts'),
    pick: () => import('./commands/pick.ts'),
    next: () => import('./commands/next.ts'),
    open: () => import('./commands/open.ts'),
    path: () => import('./commands/path.ts'),
    log: () => import('./commands/log.ts'),
    status: () => import('./commands/status.ts'),
  },
  'Talking to a session': {
    send: () => import('./commands/send.ts'),
    approve: () => import('./commands/approve.ts'),
    reject: () => import('./commands/reject.ts'),
    wait: () => import('./commands/wait.ts'),
  },
  'Reading a session': {
    peek: () => import('./commands/peek.ts'),
    tail: () => import('./commands/tail.ts'),
    diagrams: () => import('./commands/diagrams.ts'),
    cost: () => import('./commands/cost.ts'),
    explain: () => import('./commands/explain.ts'),
  },
  'Starting and ending sessions': {
    run: () => import('./commands/run.ts'),
    stop: () => import('./commands/stop.ts'),
    restart: () => import('./commands/restart.ts'),
    resume: () => import('./commands/resume.ts'),
    restore: () => import('./commands/restore.ts'),
    edit: () => import('./commands/edit.ts'),
    claim: () => import('./commands/claim.ts'),
    report: () => import('./commands/report.ts'),
  },
  'Setting up': {
    demo: () => import('./commands/demo.ts'),
    setup: () => import('./commands/setup.ts'),
    tmux: () => import('./commands/tmux.ts'),
    init: () => import('./commands/init.ts'),
    trust: () => import('./commands/trust.ts'),
    doctor: () => import('./commands/doctor.ts'),
    completions: () => import('./commands/completions.ts'),
    uninstall: () => import('./commands/uninstall.ts'),
  },
};

const OTHER_TOOLS_WORDS = new Map(
  Object.entries({
    list: 'ls',
    kill: 'stop',
    remove: 'rm',
    delete: 'rm',
    attach: 'open',
    logs: 'tail',
    create: 'new',
  }),
);

const FIRST_STEPS = `
New here? "ad demo" shows it at work with scripted agents, and needs no account.
"ad <command> --help" has a command's flags and examples.`;

/** In a process of its own, so that commands need not carry the code for what is so rare. */
function recoverIfNeeded(): void {
  if (orphanedEntries().length === 0) return;
  spawnSync(process.execPath, [shipped('bin', 'ad.cjs'), 'recover'], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}

/** Every command, or only the one that is wanted if there is such a one. */
export async function loadProgram(wanted?: string): Promise<Command> {
  const program = new Command('ad')
    .description('Run many coding agents in tmux, see which one needs you, and land their work safely.')
    .usage('<command> [options]')
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'show this help')
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', FIRST_STEPS)
    .showHelpAfterError('See: ad --help')
    .enablePositionalOptions()
    .exitOverride();
  const all = Object.entries(COMMANDS).flatMap(([heading, group]) =>
    Object.entries(group).map(([name, load]) => ({ heading, name, load })),
  );
  const one = all.find(({ name }) => name === wanted);
  for (const { heading, name, load } of one ? [one] : all) {
    const { command } = await load();
    program.commandsGroup(`${heading}:`);
    program.addCommand(command.exitOverride().showHelpAfterError(`See: ad ${name} --help`));
  }
  return program.helpCommand('help [command]', "Show a command's flags and examples");
}

export async function run(args: string[]): Promise<void> {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (own.includes('--json')) process.once('beforeExit', printLastFailure);
  const meant = OTHER_TOOLS_WORDS.get(args[0] ?? '');
  if (meant) throw new Misuse(`There is no command "${args[0]}".`, { hint: `Did you mean: ad ${meant}` });
  const program = await loadProgram(args[0]);
  // The doctor repairs only when asked to, and completions are printed whenever a shell starts.
  if (args[0] !== 'doctor' && args[0] !== 'completions') program.hook('preAction', recoverIfNeeded);
  try {
    await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    if (error.exitCode !== 0) noteFailure(new Misuse(error.message.replace(/^error: /, '')));
  }
}
