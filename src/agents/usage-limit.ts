const MINUTE_MS = 60_000;
/** A limit that is said to have ended just now has not moved to tomorrow. */
const JUST_PAST_MS = 10 * MINUTE_MS;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** "You've hit your 5-hour limit · resets 5:23am (UTC)", and "…usage limit… try again at Jan 5th, 2027 5:23 AM". */
const LIMIT = new RegExp(
  String.raw`\blimit\b.*?\b(?:resets(?: at| on)?|try again (?:at|on)) (?:(?<month>${MONTHS.join('|')})\w* (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?` +
    String.raw`(?<hour>\d{1,2})(?::(?<minute>\d\d))?\s?(?<half>[ap]m)(?: \((?<zone>[\w/+-]+)\))?`,
  'is',
);

/** When the usage limit that an agent's error tells of is over. Agents name a minute, and this is its end. */
export function endOfLimit(message: string, now: number): number | undefined {
  const { month, day, hour, minute = '0', half, zone } = LIMIT.exec(message.slice(0, 2000))?.groups ?? {};
  if (!hour) return undefined;
  const clock = ((Number(hour) % 12) + (half?.toLowerCase() === 'pm' ? 12 : 0)) * 60 + Number(minute);
  const today = new Date(now + offsetAt(now, zone));
  const [year, thisMonth, date] = [today.getUTCFullYear(), today.getUTCMonth(), today.getUTCDate()];
  const days = month
    ? [0, 1].map((later) => Date.UTC(year + later, MONTHS.indexOf(month.toLowerCase()), Number(day)))
    : [-1, 0, 1].map((later) => Date.UTC(year, thisMonth, date + later));
  const end = days
    .map((midnight) => midnight + clock * MINUTE_MS)
    .map((wall) => wall - offsetAt(wall - offsetAt(wall, zone), zone) + MINUTE_MS)
    .find((time) => time > now - JUST_PAST_MS);
  return end && (end > now ? end : now + MINUTE_MS);
}

/** How far the clocks of a zone are ahead of UTC. Without one, those of this machine. */
function offsetAt(time: number, timeZone: string | undefined): number {
  try {
    const wall = Date.parse(`${new Date(time).toLocaleString('sv', { timeZone }).replace(' ', 'T')}Z`);
    return Math.round((wall - time) / MINUTE_MS) * MINUTE_MS;
  } catch {
    // What stood in brackets was no zone.
    return offsetAt(time, undefined);
  }
}
