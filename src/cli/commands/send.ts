import { Failure, Misuse } from '../../errors.ts';
import { adapterOf } from '../../sessions/adapter-of.ts';
import { send } from '../../sessions/control/control.ts';
import { follow } from '../../sessions/control/follow.ts';
import { hasSettled } from '../../sessions/control/outcome.ts';
import type { Session } from '../../sessions/record.ts';
import { askText, canAsk } from '../ask.ts';
import { define, REF } from '../define.ts';
import { readInput } from '../input.ts';
import { seconds } from '../numbers.ts';
import { requireSession, tellOutcomes } from '../sessions.ts';

interface Options {
  skill?: string;
  dialog?: string;
  wait?: boolean;
  timeout?: number;
}

export const command = define(
  'send',
  "Submit text to a session's agent, or answer its question",
  'ad send login "Also add a logout button" --wait',
  'git diff | ad send login',
)
  .description(
    "Submit text to a session's agent, or answer its question. It refuses while a permission or plan dialog is open, since Enter would approve that.",
  )
  .argument('<ref>', REF)
  .argument('[text...]', 'at most 1 MiB; left out, it is read from stdin, or asked for')
  .option('--skill <name>', "invoke a skill, in that agent's own syntax")
  .option('--dialog <id>', 'only if this question is still open: "dialog" in "ad ls --json"')
  .option('--wait', 'wait for the turn, and exit as "ad wait" does')
  .option('--timeout <seconds>', 'with --wait, give up after this long', seconds)
  .action(
    async (
      ref: string,
      words: string[],
      { skill, dialog, wait, timeout = Number.POSITIVE_INFINITY }: Options,
    ) => {
      const { session, label } = await requireSession(ref);
      const text =
        words.length > 0 || skill
          ? words.join(' ')
          : await (canAsk() ? askText('What should it be told?') : readInput('-'));
      if (!text.trim() && !skill)
        throw new Misuse('There is no text to send.', { hint: `Try: ad send ${ref} "…"` });
      const sent = await send(session, skill ? invocation(session, skill, text) : text, dialog);
      if (wait) tellOutcomes([{ label, session: await follow(sent, hasSettled, timeout * 1000) }]);
    },
  );

function invocation(session: Session, skill: string, text: string): string {
  const prompt = adapterOf(session)?.invokeSkill?.(skill, text);
  if (prompt) return prompt;
  throw new Failure(`${session.agent} has no skill "${skill}".`, { hint: 'Send the text without --skill.' });
}
