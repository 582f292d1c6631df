import { widens } from '../agents/dialogs.ts';
import type { Look } from '../app/look.ts';
import { conflictLines, stopLines } from '../board/badges.ts';
import { type Row, testsOf } from '../board/rows.ts';
import { describeError } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { type Request, shownOn } from '../sessions/control/request.ts';
import { isBusy } from '../sessions/record.ts';
import type { Colours } from '../text/colours.ts';
import { withoutColours, wrap } from '../text/columns.ts';
import { spelledOut } from '../text/spelled.ts';
import { type Page, wrapped } from './page.ts';

const PANE_LINES = 20;
const WIDENS = '[widens permissions]';

/** What must be decided, what has gone wrong, or what the agent has answered. While it works, its pane. */
export async function nowPage(
  row: Row,
  { request, reply }: Look,
  pane: string[],
  width: number,
  colours: Colours,
): Promise<Page> {
  const { session, activity } = row;
  const tint = activity?.outcome === 'failed' ? colours.red : colours.dim;
  const ending = activity?.outcome ? wrapped(activity.text, width).map(tint) : [];
  if (request) {
    const lines = [...ending, ...requestLines(request, width, colours)];
    const options = optionLines(request, width, colours);
    // The dialog itself may say more, such as why a gate has asked.
    const shown = session && !request.isScreen ? shownOn(withoutColours(pane.join('\n')), session).text : '';
    const below = shown
      ? ['', 'In its pane:', ...wrapped(shown, width).slice(-PANE_LINES)].map(colours.dim)
      : [];
    return { lines: [...lines, ...options, ...below], requestLines: lines.length };
  }

  const conflicts = conflictLines(row, colours);
  const isAtWork = session && isBusy(session);
  const failures = [...ending, ...(isAtWork ? [] : wrapped(await troubleOf(row), width))];
  const rest = reply
    ? wrapped(reply, width)
    : (!isAtWork && session && adapterOf(session)?.observe?.reply?.(pane)) || pane;
  const error = row.state === 'error' ? ['', ...wrapped(session?.reason ?? '', width).map(colours.red)] : [];
  if (isAtWork || error.length > 0 || (!reply && failures.length === 0))
    return { lines: [...rest, ...conflicts, ...failures, ...error], fromBottom: true };
  const troubles = [...conflicts, ...failures];
  return {
    lines: [...troubles, ...(troubles.length > 0 ? [''] : []), ...(reply ? rest : rest.slice(-PANE_LINES))],
  };
}

async function troubleOf(row: Row): Promise<string> {
  const hasFailedAnew = row.landing?.isOutdated && testsOf(row) === 'failed';
  if (row.landing?.step === 'stopped' && !hasFailedAnew) return stopLines(row).join('\n');
  if (row.landing?.needsUser && !hasFailedAnew) return `Its landing is held: ${row.landing.reason}.`;
  if (!row.task || testsOf(row) !== 'failed') return '';
  const failure = (await import('../app/trouble.ts')).failedTests(row.task);
  return failure ? describeError(failure) : '';
}

/** Nothing is left out, or left for the terminal to interpret. */
function spelledLines(text: string, width: number, indent = ''): string[] {
  const lines = text.split('\n').flatMap((line) => wrap(spelledOut(line), width - indent.length));
  return lines.map((line, at) => (at > 0 ? indent : '') + line);
}

function requestLines(
  { kind, text, questions, options, answers, isWhole }: Request,
  width: number,
  colours: Colours,
): string[] {
  const asked = questions.flatMap(({ question, options: offered, takesSeveral }, at) => {
    const number = questions.length > 1 ? `(${at + 1} of ${questions.length}) ` : '';
    return [
      ...spelledLines(`${number}${question}${takesSeveral ? ' (one or more)' : ''}`, width).map(colours.bold),
      ...offered.flatMap(({ label, description }, index) =>
        spelledLines(`${index + 1}. ${[label, description].filter(Boolean).join(': ')}`, width, '   '),
      ),
    ];
  });
  const isLeftToPane = answers.length === 0 && (kind === 'question' || options.length === 0);
  const caveat = isLeftToPane
    ? 'This can be answered only in its pane.'
    : !isWhole && 'Its pane shows only a part of this.';
  const caveats = caveat ? wrap(`${caveat} Enter goes there.`, width).map(colours.red) : [];
  return [...caveats, ...(text ? spelledLines(text, width) : []), ...asked];
}

/** Where the request is the agent's own screen, that has the options, and only the warnings are added. */
function optionLines({ kind, options, isScreen }: Request, width: number, colours: Colours): string[] {
  return options.flatMap((label, at) => {
    const isWider = kind !== 'question' && widens(label);
    const words = [`${at + 1}.`, isWider && WIDENS, !isScreen && label.replace(/ {2,}/g, ' ')].filter(
      Boolean,
    );
    return words.length > 1
      ? spelledLines(words.join(' '), width, '   ').map(isWider ? colours.red : colours.bold)
      : [];
  });
}
