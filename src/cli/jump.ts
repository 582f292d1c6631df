import { Failure } from '../errors.ts';
import { flash } from '../tmux/focus.ts';
import { note } from './output.ts';

/** A key binding has no terminal that outlasts it, so there the status line gets what a jump has to say. */
export async function jump(go: () => Promise<string | undefined>): Promise<void> {
  const byKey = Boolean(process.env.AD_CLIENT);
  const said = await go().catch((error) => {
    if (!byKey || !(error instanceof Failure)) throw error;
    return error.message;
  });
  if (said) await (byKey ? flash : note)(said);
}
