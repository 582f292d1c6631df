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
  colour?: string;
}

function piecesOf(rows: Row[], settings: Settings, now: number): Piece[] {
  const counts = GROUPS.flatMap((group) => {
    const amount = rows.filter((row) => row.group === group && !row.dormant).length;
    const { icon, colour } = statusLook(group, settings);
    return amount > 0 ? { text: `${oneLine(icon)}${amount}`, colour } : [];
  });
  const [first] = needingUser(rows);
  return first ? [...counts, { text: headline(first, now) }] : counts;
}

function headline(row: Row, now: number): string {
  const { label, group, state, session, since } = row;
  const name = clip(label, NAME_COLUMNS);
  const reason = clip(oneLine(session?.reason ?? ''), REASON_COLUMNS);
  if (needsRestoring(row)) return `${name} ${state}: ${reason} (ad restore)`;
  if (row.landing?.needsUser && !(session && isBusy(session)))
    return `${name} cannot land: ${clip(oneLine(row.landing.reason ?? ''), REASON_COLUMNS)}`;
  // Nothing keeps the clock going for a session that has ended.
  const waited = session?.ended ? '' : ` ${age(since, now)}`;
  if (group === 'REVIEW') return `${name} ${reason || wordFor(state)}${waited}`;
  return `${name} ${group === 'BLOCKED' ? 'blocked' : state}${waited}: ${reason || state}`;
}

function styled({ text, colour }: Piece): string {
  if (!colour) return ` ${asStatusText(text)} `;
  const ink = colour === 'red' || colour === 'blue' || colour === 'magenta' ? 'brightwhite' : 'black';
  return `#[bg=${colour},fg=${ink}] ${asStatusText(text)} #[default]`;
}

/** A count per group, then the task that most needs the user. Empty when there is nothing to show. */
export function plainSegment(rows: Row[], settings: Settings, now: number): string {
  return piecesOf(rows, settings, now)
    .map(({ text }) => text)
    .join(' ');
}

export function tmuxSegment(rows: Row[], settings: Settings, now: number): string {
  return piecesOf(rows, settings, now).map(styled).join('');
}

export function tmuxIcon(group: Group, settings: Settings): string {
  return asStatusText(oneLine(statusLook(group, settings).icon));
}
