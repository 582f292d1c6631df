import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { runCommand } from '../../checks/command.ts';
import { caller } from '../../host/caller.ts';
import { failureExcerpt } from '../../text/excerpt.ts';
import type { Linter } from './find.ts';

/** The first message that was refused, with what the program said; else whether all of them were linted. */
export type LintRun = { message: string; output: string[] } | 'passed' | 'unable';

const TIMEOUT_SECONDS = 60;
const INSTALLED_IN: Record<Linter, string> = { commitlint: 'node_modules/.bin', 'cz check': '.venv/bin' };
/** Linters and hook managers exit with 1 for these too, which are no verdict on a message. */
const NOT_INSTALLED =
  /(: |command |`.*` )not found|No such file|Cannot find (module|package)|could not determine executable|missing packages|Couldn't find|empty-rules|^npm \S+ code E(?!LIFECYCLE)/i;
/** A hook that lets this through lints nothing, as when its manager is missing or switched off. */
const NONSENSE = `?? ${'Nonsense '.repeat(40)}.`;

/** Runs the repository's own commit-msg hook, in the first of the checkouts where it works. */
export function runOwnHook(messages: string[], directories: string[]): Promise<LintRun> {
  const command = 'git hook run --ignore-missing commit-msg -- "$AD_MESSAGE"';
  // The gates' own hook stands aside, and the managers' do not.
  const env = { AD_LANDING: '1', HUSKY: '', LEFTHOOK: '', LEFTHOOK_EXCLUDE: '', SKIP: '' };
  return inFirst(directories, async (directory) => {
    const run = await runOnEach(command, messages, directory, env);
    if (run !== 'passed') return run;
    return typeof (await runOnEach(command, [NONSENSE], directory, env)) === 'string' ? 'unable' : run;
  });
}

/** Runs the project's linter, in the first of the checkouts where it works. Never installs it. */
export function runLinter(linter: Linter, messages: string[], directories: string[]): Promise<LintRun> {
  return inFirst(directories, (directory) => {
    const folders = [join(directory, INSTALLED_IN[linter]), caller().env.PATH, dirname(process.execPath)];
    const PATH = folders.filter(Boolean).join(delimiter);
    return runOnEach(`${linter} <"$AD_MESSAGE"`, messages, directory, { PATH });
  });
}

async function inFirst(
  directories: string[],
  attempt: (directory: string) => Promise<LintRun>,
): Promise<LintRun> {
  for (const directory of new Set(directories.filter((each) => existsSync(join(each, '.git'))))) {
    const run = await attempt(directory);
    if (run !== 'unable') return run;
  }
  return 'unable';
}

async function runOnEach(
  command: string,
  messages: string[],
  directory: string,
  variables: Record<string, string>,
): Promise<LintRun> {
  const folder = mkdtempSync(join(tmpdir(), 'ad-message-'));
  const env = { ...variables, AD_MESSAGE: join(folder, 'COMMIT_EDITMSG') };
  try {
    for (const message of messages) {
      writeFileSync(env.AD_MESSAGE, `${message}\n`);
      const { fault, output } = await runCommand(command, {
        directory,
        env,
        timeoutSeconds: TIMEOUT_SECONDS,
      });
      if (!fault) continue;
      const tail = failureExcerpt(output);
      const quoted = message.split('\n').filter((line) => NOT_INSTALLED.test(line));
      const isMissing = tail.some(
        (line) => NOT_INSTALLED.test(line) && !quoted.some((each) => line.includes(each)),
      );
      return isMissing ? 'unable' : { message, output: [...tail, `It ${fault}.`] };
    }
    return 'passed';
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
