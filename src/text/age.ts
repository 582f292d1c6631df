export const DAY_MS = 86_400_000;

/** How long ago, in its largest unit: `12s`, `5m`, `3h`, `2d`. */
export function age(since: string, now: number): string {
  const seconds = Math.max(0, Math.floor((now - Date.parse(since)) / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)}h`;
  return `${Math.floor(seconds / 86_400)}d`;
}

/** In local time, with the date unless it is within a day. */
export function clockTime(time: string, now: number): string {
  const date = new Date(time);
  const clock = date.toTimeString().slice(0, 5);
  return Math.abs(date.getTime() - now) < DAY_MS ? clock : `${date.toDateString().slice(4, 10)} ${clock}`;
}
