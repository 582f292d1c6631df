import { Argument } from 'commander';
import { completionScript, SHELLS, type Shell } from '../../completions/script.ts';
import { define } from '../define.ts';
import { print } from '../output.ts';

export const completionsCommand = define(
  'completions',
  'Print the script that completes commands, flags and task names',
  'eval "$(ad completions bash)"',
  'ad completions fish > ~/.config/fish/completions/ad.fish',
)
  .addArgument(new Argument('<shell>', 'the shell that will read it').choices(SHELLS))
  .action((shell: Shell) => print(completionScript(shell).trimEnd()));
