import { oneLine, plain } from '../../text/plain.ts';
import { maskSecrets } from '../../text/secrets.ts';

/** Escape sequences go first, since one inside a secret would hide its shape. */
function cleaned(text: string): string {
  return maskSecrets(plain(text)).trim();
}

/** An agent's text, fit to be shown: plain, masked, and only then cut short. */
export function safeText(text: string, limit = 2000): string {
  const clean = cleaned(text);
  return clean.length <= limit ? clean : `${clean.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function safeLine(text: string, limit = 200): string {
  return oneLine(cleaned(text), limit);
}

/** The end of a tool's output, which is where its verdict is. */
export function safeEnding(text: string, limit = 200): string {
  const clean = cleaned(text);
  const ending = oneLine(clean.slice(1 - limit).replace(/^[\udc00-\udfff]/, ''), limit);
  return clean.length < limit ? ending : `…${ending}`;
}
