import { readFileSync } from 'node:fs';
import { askGit } from '../../git/run.ts';
import { caller } from '../../host/caller.ts';
import { storedMessage } from '../stored-message.ts';
import { callerArguments } from './caller.ts';

const SETTINGS = '^(core\\.comment(char|string)|commit\\.(cleanup|verbose))$';
/** Without a comment or stray white space, every way of cleaning up gives the same message. */
const NEEDS_CLEANING = /^[^\w\n]|^\n\n|[ \t\r]$/m;

/** What git will store of the file that it gives to commit-msg. */
export async function readMessage(file: string, cwd: string): Promise<string> {
  const text = readFileSync(file, 'utf8');
  if (/^\w/.test(text) && !NEEDS_CLEANING.test(text)) return text.trimEnd();

  // This carries what was given with `git -c`.
  const env = { GIT_CONFIG_PARAMETERS: caller().env.GIT_CONFIG_PARAMETERS };
  const [config = '', args] = await Promise.all([
    askGit(cwd, ['config', '--get-regexp', SETTINGS], { env }),
    callerArguments(),
  ]);
  const setting = (name: string) => [...config.matchAll(new RegExp(`^${name} (.*)`, 'gm'))].at(-1)?.[1];
  return storedMessage(text, {
    mode: cleanupFlag(args) ?? setting('commit.cleanup') ?? 'default',
    comment: setting('core.comment\\w+') ?? '#',
    // This is how git tells a hook that it opened no editor.
    edited: caller().env.GIT_EDITOR !== ':',
    verbose:
      args.some((arg) => /^(--verbose$|-[aenqs]*v)/.test(arg)) ||
      /^(true|yes|on|[1-9])/i.test(setting('commit.verbose') ?? ''),
  });
}

function cleanupFlag(args: string[]): string | undefined {
  const at = args.findLastIndex((arg) => /^--cleanup(=\w+)?$/.test(arg));
  return at < 0 ? undefined : (args[at]?.split('=')[1] ?? args[at + 1]);
}
