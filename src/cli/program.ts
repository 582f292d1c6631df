import { spawnSync } from 'node:child_process';
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { shipped } from '../host/installation.ts';
import { orphanedEntries } from '../store/orphans.ts';

/** In the order of the help. Only the command that was asked for is loaded. */
const COMMANDS = new Map<string, () => Promise<{ command: Command }>>([
  ['new', () => import('./commands/new.ts')],
  ['ls', () => import('./commands/ls.ts')],
  ['pick', () => import('./commands/pick.ts')],
  ['next', () => import('./commands/next.ts')],
  ['open', () => import('./commands/open.ts')],
  ['path', () => import('./commands/path.ts')],
  ['diff', () => import('./commands/diff.ts')],
  ['status', () => import('./commands/status.ts')],
  ['test', () => import('./commands/test.ts')],
  ['merge', () => import('./commands/merge.ts')],
  ['pr', () => import('./commands/pr.ts')],
  ['rm', () => import('./commands/rm.ts')],
  ['undo', () => import('./commands/undo.ts')],
  ['prune', () => import('./commands/prune.ts')],
  ['run', () => import('./commands/run.ts')],
  ['send', () => import('./commands/send.ts')],
  ['approve', () => import('./commands/approve.ts')],
  ['reject', () => import('./commands/reject.ts')],
  ['wait', () => import('./commands/wait.ts')],
  ['tail', () => import('./commands/tail.ts')],
  ['peek', () => import('./commands/peek.ts')],
  ['stop', () => import('./commands/stop.ts')],
  ['restart', () => import('./commands/restart.ts')],
  ['resume', () => import('./commands/resume.ts')],
  ['restore', () => import('./commands/restore.ts')],
  ['claim', () => import('./commands/claim.ts')],
  ['report', () => import('./commands/report.ts')],
  ['explain', () => import('./commands/explain.ts')],
  ['cost', () => import('./commands/cost.ts')],
  ['edit', () => import('./commands/edit.ts')],
  ['diagrams', () => import('./commands/diagrams.ts')],
  ['init', () => import('./commands/init.ts')],
  ['trust', () => import('./commands/trust.ts')],
  ['tmux', () => import('./commands/tmux.ts')],
  ['completions', () => import('./commands/completions.ts')],
  ['demo', () => import('./commands/demo.ts')],
]);

/** In a process of its own, so that commands need not carry the code for what is so rare. */
function recoverIfNeeded(): void {
  if (orphanedEntries().length === 0) return;
  spawnSync(process.execPath, [shipped('bin', 'ad.cjs'), 'recover'], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}

export async function run(args: string[]): Promise<void> {
  const program = new Command('ad')
    .description('Run many coding agents in tmux, see which one needs you, and land their work safely.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride();
  program.hook('preAction', recoverIfNeeded);
  const wanted = COMMANDS.get(args[0] ?? '');
  for (const { command } of await Promise.all(
    (wanted ? [wanted] : [...COMMANDS.values()]).map((load) => load()),
  )) {
    program.addCommand(command.exitOverride().showHelpAfterError(`See: ad ${command.name()} --help`));
  }
  try {
    await program
      .showHelpAfterError('See: ad --help')
      .parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  }
}
