import { abridge, count, oneLine } from '../../text/plain.ts';
import { type Comment, linesIn, USER } from './comments.ts';
import { headsOf, type Position } from './position.ts';

const QUOTED_LINES = 30;
const QUOTED_LENGTH = 400;

export function placeName({ path, line, end_line }: Omit<Position, 'outdated'>): string {
  return `${path}:${line}${end_line > line ? `-${end_line}` : ''}`;
}

/** One message, since an agent that hears comments one by one swings from each to the next. */
export function messageOf(comments: { comment: Comment; position: Position }[]): string {
  const items = comments.map(({ comment, position }, index) => {
    const { source, line, end_line, removed, author, text } = comment;
    const head = headsOf(linesIn(source), line - 1)
      .reverse()
      .join(' ');
    const asides = [
      author !== USER && `from ${author}`,
      removed ? 'on lines that you removed' : position.outdated && 'these lines have changed since',
      position.outdated && head && `they were under: ${oneLine(head)}`,
    ].filter(Boolean);
    const quoted = abridge(removed ?? linesIn(source).slice(line - 1, end_line), QUOTED_LINES).map(
      (each) => `> ${each.length > QUOTED_LENGTH ? `${each.slice(0, QUOTED_LENGTH)}…` : each}`,
    );
    // A lone carriage return would end the quotation.
    const lines = quoted.map((each) => each.replaceAll('\r', '␍'));
    const heading = `${index + 1}. ${placeName(position)}${asides.length > 0 ? ` (${asides.join('; ')})` : ''}`;
    return [heading, ...lines, text].join('\n');
  });
  const opening = `Your changes have been reviewed, with ${count(items.length, 'comment')}. Deal with each, and say what you did or why not.`;
  return [opening, ...items].join('\n\n');
}
