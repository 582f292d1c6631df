import type { Settings } from '../config/schema.ts';
import { isBusy } from '../sessions/record.ts';
import { GROUPS, type Group } from '../sessions/states.ts';
import { age } from '../text/age.ts';
import { clip } from '../text/columns.ts';
import { oneLine } from '../text/plain.ts';
import { asStatusText } from '../tmux/escape.ts';
import { needingUser, needsRestoring, type Row } from './rows.ts';
import { statusLook, wordFor } from './styles.ts';

const NAME_COLUMNS = 22;
const REASON_COLUMNS = 30;

interface Piece {
  text: string;
  /** A background: a coloured letter would vanish on tmux's own green bar. */
  colour: string;
}

function countsOf(rows: Row[], settings: Settings): Piece[] {
  const queued = rows.filter(({ wait }) => wait && !wait.needsUser).length;
  const counts = GROUPS.flatMap((group) => {
    const amount = rows.filter((row) => row.group === group && !row.dormant).length;
    const { icon, colour } = statusLook(group, settings);
    return amount > 0 ? { text: `${oneLine(icon)}${amount}`, colour } : [];
  });
  return queued > 0 ? [...counts, { text: `+${queued}`, colour: 'white' }] : counts;
}

/** Who most needs the user, how, and why. */
function headline(rows: Row[], now: number): string[] {
  const [row] = needingUser(rows);
  if (!row) return [];
  const { label, group, state, session, since } = row;
  const name = clip(label, NAME_COLUMNS);
  const reason = clip(oneLine(session?.reason ?? ''), REASON_COLUMNS);
  if (row.wait) return [name, ' cannot start', `: ${clip(oneLine(row.wait.reason), REASON_COLUMNS)}`];
  if (needsRestoring(row)) return [name, ` ${state}`, `: ${reason} (ad restore)`];
  if (row.landing?.needsUser && !(session && isBusy(session)))
    return [name, ' cannot land', `: ${clip(oneLine(row.landing.reason ?? ''), REASON_COLUMNS)}`];
  // Nothing keeps the clock going for a session that has ended.
  const waited = session?.ended ? '' : ` ${age(since, now)}`;
  if (group === 'REVIEW') return [name, ` ${reason || wordFor(state)}${waited}`];
  return [name, ` ${group === 'BLOCKED' ? 'blocked' : state}${waited}`, `: ${reason || state}`];
}

function styled({ text, colour }: Piece, gap = ' '): string {
  const ink = colour === 'red' || colour === 'blue' || colour === 'magenta' ? 'brightwhite' : 'black';
  return `#[bg=${colour},fg=${ink}]${gap}${asStatusText(text)}${gap}#[default]`;
}

/** A count per group, then the task that most needs the user. Empty when there is nothing to show. */
export function plainSegment(rows: Row[], settings: Settings, now: number): string {
  const counts = countsOf(rows, settings).map(({ text }) => text);
  return [...counts, headline(rows, now).join('')].join(' ').trimEnd();
}

/** The whole segment, and then each shorter form of it, down to the counts with no blanks between them. */
export function tmuxSegments(rows: Row[], settings: Settings, now: number): string[] {
  const counts = countsOf(rows, settings);
  const [spaced, tight] = [' ', ''].map((gap) => counts.map((piece) => styled(piece, gap)).join(''));
  const parts = headline(rows, now);
  const withParts = (kept: number) => {
    const text = parts.slice(0, kept).join('');
    return `${spaced}${text && ` ${asStatusText(text)} `}`;
  };
  return [...[3, 2, 1, 0].map(withParts), tight ?? ''];
}

export function tmuxIcon(group: Group, settings: Settings): string {
  return asStatusText(oneLine(statusLook(group, settings).icon));
}
