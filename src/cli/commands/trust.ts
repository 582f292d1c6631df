import { init, trust } from '../../app/trust.ts';
import { describeCommand } from '../../config/commands.ts';
import { plain } from '../../text/plain.ts';
import { commandContext, type SharedOptions } from '../context.ts';
import { define } from '../define.ts';
import { note, printResult } from '../output.ts';

export const initCommand = define('init', 'Turn the gates on for everyone in this repository', 'ad init')
  .option('--json', 'print the result as JSON')
  .action(async (options: SharedOptions) => {
    const result = await init(commandContext(options), {});
    printResult(options, result, ({ repo }) => `The gates are on for every commit in ${repo}.`);
    if (result.wrote) note(`Wrote ${result.wrote}`);
  });

export const trustCommand = define(
  'trust',
  "Review and accept this repository's set-up and test commands",
  'ad trust',
)
  .option('--json', 'print the commands as JSON')
  .action(async (options: SharedOptions) => {
    const result = await trust(commandContext(options), {});
    printResult(options, result, ({ commands }) => commands.map(describeCommand).map(plain));
    if (result.accepted.length > 0) note('Accepted. You are asked again if one changes.');
    else note(result.commands.length > 0 ? 'Nothing new to accept.' : 'This repository names no commands.');
  });
