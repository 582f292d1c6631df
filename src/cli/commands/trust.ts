import { confirm } from '../../app/context.ts';
import { findProject } from '../../app/refs.ts';
import { allCommands, describeCommand } from '../../config/commands.ts';
import { grantTrust, untrusted } from '../../config/trust.ts';
import { Cancelled } from '../../errors.ts';
import { plain } from '../../text/plain.ts';
import { canAsk, commandContext } from '../context.ts';
import { define } from '../define.ts';
import { note, print } from '../output.ts';

export const command = define(
  'trust',
  "Review and accept this repository's set-up and test commands",
  'ad trust',
).action(async (options: { yes?: boolean }) => {
  const { project, worktree } = await findProject(commandContext());
  const commands = [...(await allCommands(project)), ...(await allCommands(project, worktree))];
  const lines = new Set(commands.map(describeCommand));
  for (const line of lines) print(plain(line));
  const unseen = untrusted(project.repository, commands);
  if (unseen.length === 0)
    return note(lines.size > 0 ? 'Nothing new to accept.' : 'This repository names no commands.');
  if (canAsk() && !(await confirm(commandContext(options), 'Let ad run them?'))) throw new Cancelled();
  grantTrust(project.repository, unseen);
  note('Accepted. You are asked again if one changes.');
});
