/** The local date, as 2026-01-31. */
export function dayOf(time: number): string {
  const date = new Date(time);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('-');
}

/** The local midnight that starts a date, or a span such as 7d or 2w that ends with today. */
export function startOf(text: string, now: number): number | undefined {
  const span = /^([1-9]\d{0,3})([dw])$/.exec(text);
  if (span) {
    const today = new Date(now);
    const days = Number(span[1]) * (span[2] === 'w' ? 7 : 1);
    return new Date(today.getFullYear(), today.getMonth(), today.getDate() - days + 1).getTime();
  }
  const time = Date.parse(`${text}T00:00:00`);
  return Number.isFinite(time) && dayOf(time) === text ? time : undefined;
}
