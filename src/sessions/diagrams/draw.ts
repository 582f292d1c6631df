import { createRequire } from 'node:module';
import { runInNewContext } from 'node:vm';
import { shipped } from '../../host/installation.ts';
import { widthOf } from '../../text/columns.ts';
import { plain } from '../../text/plain.ts';
import { linesOf } from './blocks.ts';
import type { Diagram } from './collect.ts';
import { sketchFlowchart } from './flowchart.ts';
import { type Sketch, sketchStatements } from './statements.ts';

/** The renderer's search for paths can run on for minutes in a tangled graph. */
const RENDER_LIMIT_MS = 3000;
const SOURCE_LIMIT = 8000;
const OPTIONS = { colorMode: 'none', paddingY: 4, boxBorderPadding: 1 } as const;

function render(layout: string): string | undefined {
  // The build leaves this door to the renderer, which is large and stays out of the bundles.
  const door = shipped('dist', 'renderer.mjs');
  const { renderMermaidASCII }: typeof import('beautiful-mermaid') = createRequire(door)(door);
  try {
    const run = () => renderMermaidASCII(layout, OPTIONS);
    const drawing: string = runInNewContext('run()', { run }, { timeout: RENDER_LIMIT_MS });
    return plain(drawing).replace(/ +$/gm, '').replace(/^\n+/, '').trimEnd();
  } catch {
    return undefined;
  }
}

/** Whether every label is there as often as it should be. A line shows through the spaces of a label on it. */
function isComplete(drawing: string, { labels, heads }: Sketch): boolean {
  let left = drawing.replace(/[─━┄╌│┃┆]/g, ' ');
  for (const label of labels.filter(Boolean).sort((a, b) => b.length - a.length)) {
    if (!left.includes(label)) return false;
    left = left.replace(label, '\n');
  }
  return (drawing.match(/[▲▼◄►◢◣◤◥]/g) ?? []).length >= heads;
}

/** A drawing that fits and leaves nothing out, or the reason why there is none. */
export function draw({ kind, source }: Diagram, columns: number): { drawing: string } | { reason: string } {
  if (source.length > SOURCE_LIMIT) return { reason: 'it is too large' };
  const lines = linesOf(source);
  const sketch = kind === 'flowchart' ? sketchFlowchart(lines) : sketchStatements(kind, lines);
  if (!sketch) return { reason: 'the terminal renderer cannot draw it' };
  // The renderer gives every code unit one column.
  if (lines.some((line) => widthOf(line.replaceAll('\t', ' ')) !== line.length))
    return { reason: 'its characters would not line up' };
  const widths: number[] = [];
  for (const layout of sketch.layouts) {
    const drawing = render(layout);
    if (drawing === undefined) break;
    if (!isComplete(drawing, sketch) || hasBridge(drawing)) continue;
    const width = Math.max(...drawing.split('\n').map(widthOf));
    if (width <= columns) return { drawing };
    widths.push(width);
  }
  return {
    reason:
      widths.length > 0 ? `it needs ${Math.min(...widths)} columns` : 'a drawing would lose or confuse parts',
  };
}

/** Each under its heading, as a drawing or else as its source. */
export function drawAll(diagrams: Diagram[], columns: number): string {
  const shown = diagrams.map((diagram) => {
    const result = draw(diagram, columns);
    const body =
      'drawing' in result ? result.drawing : `Shown as source: ${result.reason}.\n\n${diagram.source}`;
    return `${diagram.number}. ${diagram.title} (${diagram.kind})\n${body}`;
  });
  return shown.join('\n\n') || 'No diagrams in this conversation.';
}

/** A line that joins two parallel arrows, in a drawing that runs down and in one that runs right. */
const DOWN = /├[─┄━┬┴┼]+┤/g;
const RIGHT = /┬[│┆┃├┤┼]+┴/g;

function joins(rows: string[], bridge: RegExp, arrow: RegExp): boolean {
  return rows.some((row, index) => {
    const leadsToHead = (at: number) =>
      arrow.test(
        rows
          .slice(index + 1)
          .map((next) => next[at] ?? ' ')
          .join(''),
      );
    return [...row.matchAll(bridge)].some(
      (match) => leadsToHead(match.index) && leadsToHead(match.index + match[0].length - 1),
    );
  });
}

/** Whether two arrows are joined, so that each source seems to reach both targets. */
function hasBridge(drawing: string): boolean {
  const rows = drawing.split('\n');
  const length = Math.max(...rows.map((row) => row.length));
  const columns = Array.from({ length }, (_, at) => rows.map((row) => row[at] ?? ' ').join(''));
  return joins(rows, DOWN, /^[│┆┃]*▼/) || joins(columns, RIGHT, /^[─┄━]*►/);
}
