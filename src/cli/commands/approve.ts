import { approve } from '../../sessions/control/control.ts';
import { oneLine } from '../../text/plain.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { print } from '../output.ts';
import { requireSession } from '../sessions.ts';

export const command = define(
  'approve',
  'Approve the permission or plan dialog that is open now',
  'ad approve login',
)
  .argument('[ref]', REF_OR_HERE)
  .option('--dialog <id>', 'only if this dialog is still open: "dialog" in "ad ls --json"')
  .action(async (ref: string | undefined, { dialog }: { dialog?: string }) => {
    const { session, label } = await requireSession(ref);
    await approve(session, dialog);
    print(`${label} approved: ${oneLine(session.reason ?? session.state)}`);
  });
