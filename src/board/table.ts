import { isSetupFailure } from '../sessions/setup-failure.ts';
import { age } from '../text/age.ts';
import type { Colours } from '../text/colours.ts';
import { clip, fit, widthOf } from '../text/columns.ts';
import { oneLine } from '../text/plain.ts';
import { badgesOf } from './badges.ts';
import { gistOf } from './gist.ts';
import type { Row, Section } from './rows.ts';
import { standingOf } from './standing.ts';
import { LOOKS } from './styles.ts';

const STATE_COLUMNS = 10;
const AGE_COLUMNS = 3;
const WIDE = 110;

/** Column widths that suit a set of rows in a given room. A column of width 0 is left out. */
interface Layout {
  columns: number;
  name: number;
  repo: number;
  agent: number;
  cost: number;
}

const repoOf = (row: Row): string => oneLine(row.task?.repository.name ?? '');
const agentOf = ({ session, task }: Row): string =>
  oneLine((session && !isSetupFailure(session) ? session.agent : null) ?? task?.agent ?? '');
const costOf = ({ cost }: Row): string => (cost === undefined ? '' : `$${cost.toFixed(2)}`);

export function layoutFor(rows: Row[], columns: number): Layout {
  const widest = (cell: (row: Row) => string, limit: number) =>
    Math.min(limit, Math.max(0, ...[...new Set(rows.map(cell))].map(widthOf)));
  // Where room is short, a column that says the same on every row gives way to the reason.
  const earns = (cell: (row: Row) => string, from: number) =>
    columns >= WIDE || (columns >= from && new Set(rows.map(cell)).size > 1);
  return {
    columns,
    name: widest((row) => row.label, Math.max(16, Math.floor(columns / 3.5))),
    repo: earns(repoOf, 72) ? widest(repoOf, 16) : 0,
    agent: earns(agentOf, 68) ? widest(agentOf, 10) : 0,
    cost: columns >= 68 ? widest(costOf, 9) : 0,
  };
}

export function headerLine({ group, header, rows }: Section, colours: Colours): string {
  return `${colours.bold(colours[group ? LOOKS[group].colour : 'dim'](header))} ${colours.dim(String(rows.length))}`;
}

export function rowLine(row: Row, layout: Layout, colours: Colours, now: number): string {
  const { word, icon, colour } = standingOf(row);
  const tint = colours[colour];
  const name = fit(row.label, layout.name);
  const details = [
    fit(repoOf(row), layout.repo),
    fit(agentOf(row), layout.agent),
    layout.cost > 0 ? costOf(row).padStart(layout.cost) : '',
  ].filter(Boolean);
  const used = [layout.name, STATE_COLUMNS, AGE_COLUMNS, layout.repo, layout.agent, layout.cost].filter(
    Boolean,
  );
  const room = layout.columns - used.reduce((sum, width) => sum + width + 2, 3);
  const marks = badgesOf(row, word, colours);
  const cells = [
    row.session?.unread ? colours.bold(name) : name,
    tint(fit(word, STATE_COLUMNS)),
    age(row.since, now).padStart(AGE_COLUMNS),
    ...details.map(colours.dim),
    clip(marks ? `${marks}  ${gistOf(row)}` : gistOf(row), room),
  ];
  return `${tint(icon)}${row.session?.unread ? colours.bold('*') : ' '} ${cells.join('  ')}`.trimEnd();
}
