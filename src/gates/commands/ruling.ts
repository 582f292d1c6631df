import type { Ruling } from '../../agents/adapter.ts';
import type { Verdict } from '../verdict.ts';

function spelledOut({ gate, decision, message, details = [], hint }: Verdict): string {
  const headline = decision === 'warn' ? `ad: ${message}` : `ad (${gate}): ${message}`;
  return [headline, ...details.map((detail) => `- ${detail}`), ...(hint ? [hint] : [])].join('\n');
}

/** The verdicts on a command as one answer. The strictest decides, and all that it applies to are named. */
export function rulingOf(verdicts: Verdict[], canAsk: boolean): Ruling {
  const textOf = (decision: Verdict['decision']) =>
    verdicts
      .filter((verdict) => verdict.decision === decision)
      .map(spelledOut)
      .join('\n\n');
  const [denied, asked, warning] = [textOf('deny'), textOf('ask'), textOf('warn') || undefined];
  if (denied) return { decision: 'deny', reason: denied, warning };
  if (!asked) return { warning };
  if (canAsk) return { decision: 'ask', reason: asked, warning };
  return {
    decision: 'deny',
    reason: `${asked}\nIf it must be done this way, ask the user to run it.`,
    warning,
  };
}
