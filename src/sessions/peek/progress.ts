import type { Entry } from '../../agents/transcript.ts';
import { safeLine, safeText } from './safe.ts';

export interface TodoProgress {
  source: 'checklist' | 'statement';
  done: number;
  total: number;
  /** The agent's own words, or the first open item of its checklist. */
  text: string | null;
}

const REPLY_LIMIT = 20_000;
const CODE = /^```.*?^```/gms;
const BOX = /^ {0,12}(?:[-*+]|\d+\.) \[([ xX])\] (.+)$/gm;
const COUNT = String.raw`(?<![\w./])(\d{1,4})(?: of | out of |/)(\d{1,4})(?![\w/]|\.\d)`;
const DONE = '(?:done|completed?|finished)';
/** A bare count could be of anything, such as tests that fail. */
const STATEMENT = new RegExp(
  String.raw`\b(step|task|phase|progress:|${DONE}:?) ${COUNT}(?: ${DONE})?|${COUNT}(?: (?!not )[a-z]+){0,2} ${DONE}\b`,
  'gi',
);

/** TodoProgress that the agent itself stated in this entry. Nothing is estimated. */
export function progressIn(entry: Entry): TodoProgress | undefined {
  if (entry.type === 'checklist') return ofChecklist(entry.items);
  if (entry.type !== 'reply') return undefined;
  const prose = safeText(entry.text, REPLY_LIMIT).replace(CODE, '');
  const boxes = [...prose.matchAll(BOX)].map(([, mark, text = '']) => ({ text, done: mark !== ' ' }));
  return boxes.length > 1 ? ofChecklist(boxes) : ofStatement(prose);
}

function ofChecklist(items: { text: string; done: boolean }[]): TodoProgress | undefined {
  if (items.length === 0) return undefined;
  const open = items.filter(({ done }) => !done);
  const text = open[0] ? safeLine(open[0].text) : null;
  return { source: 'checklist', done: items.length - open.length, total: items.length, text };
}

function ofStatement(prose: string): TodoProgress | undefined {
  const match = [...prose.matchAll(STATEMENT)].at(-1);
  if (!match) return undefined;
  const [count, total] = [Number(match[2] ?? match[4]), Number(match[3] ?? match[5])];
  if (total === 0 || count > total) return undefined;
  // On step 3, two are done.
  const isUnderWay = /^(step|task|phase) .*\d$/i.test(match[0]);
  return { source: 'statement', done: Math.max(0, count - Number(isUnderWay)), total, text: match[0] };
}
