import { reject } from '../../sessions/control/control.ts';
import { oneLine } from '../../text/plain.ts';
import { define, REF_OR_HERE } from '../define.ts';
import { print } from '../output.ts';
import { requireSession } from '../sessions.ts';

export const command = define(
  'reject',
  'Reject the dialog that is open now',
  'ad reject login',
  'ad reject login "Use pnpm"',
)
  .argument('[ref]', REF_OR_HERE)
  .argument('[reason...]', 'what the agent should do instead; left out, its turn ends')
  .option('--dialog <id>', 'only if this dialog is still open: "dialog" in "ad ls --json"')
  .action(async (ref: string | undefined, reason: string[], { dialog }: { dialog?: string }) => {
    const { session, label } = await requireSession(ref);
    await reject(session, reason.join(' ').trim() || undefined, dialog);
    print(`${label} rejected: ${oneLine(session.reason ?? session.state)}`);
  });
