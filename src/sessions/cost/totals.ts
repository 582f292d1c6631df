import type { Account } from './accounts.ts';
import { dayOf } from './days.ts';
import { type UserPrices, userPriceOf } from './prices.ts';
import type { Charge } from './reading.ts';
import { Tallies } from './tallies.ts';

export const GROUPINGS = ['task', 'day', 'model', 'agent'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Expense {
  account: Account;
  charge: Charge;
}

export interface Total {
  requests: number;
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  /** Of the requests that have a price. Null if none has. */
  cost_usd: number | null;
  unpriced_models: string[];
}

export type CostRow = { key: string; name: string; repository?: string | null } & Total;

/** Each request once. A fork or a resume copies earlier rows, which stay with the session that came first. */
export function expensesOf(accounts: Account[], prices: UserPrices): Expense[] {
  const tallies = new Tallies();
  const expenses = new Map<string, Expense>();
  for (const account of accounts.toSorted((a, b) => Date.parse(a.started_at) - Date.parse(b.started_at))) {
    for (const charge of tallies.settle(Object.values(account.transcripts))) {
      const key = `${account.agent} ${charge.request}`;
      const first = expenses.get(key);
      if (!first) expenses.set(key, { account, charge });
      else if (isFuller(charge, first.charge)) first.charge = charge;
    }
  }
  return [...expenses.values()].map(({ account, charge }) => {
    const usd = charge.cost ?? userPriceOf(charge, prices) ?? charge.usd;
    return { account, charge: { ...charge, usd } };
  });
}

/** One copy may have been made while the reply was still coming, or only one may have the agent's figure. */
function isFuller(copy: Charge, first: Charge): boolean {
  return copy.output > first.output || (copy.cost !== undefined && first.cost === undefined);
}

export function totalOf(expenses: Expense[]): Total {
  const charges = expenses.map(({ charge }) => charge);
  const sum = (field: 'input' | 'output' | 'cacheRead' | 'cacheWrite' | 'usd') =>
    charges.reduce((total, charge) => total + (charge[field] ?? 0), 0);
  const unpriced = charges.filter(({ usd }) => usd === null);
  return {
    requests: charges.length,
    input_tokens: sum('input'),
    output_tokens: sum('output'),
    cache_read_tokens: sum('cacheRead'),
    cache_write_tokens: sum('cacheWrite'),
    cost_usd: unpriced.length === charges.length ? null : Number(sum('usd').toFixed(9)),
    unpriced_models: [...new Set(unpriced.map(({ model }) => model))].sort(),
  };
}

const KEYS: Record<Grouping, (expense: Expense) => string> = {
  task: ({ account }) => account.task_id ?? account.session_id,
  day: ({ charge }) => dayOf(charge.at),
  model: ({ charge }) => charge.model,
  agent: ({ account }) => account.agent,
};

/** Days in order, and anything else dearest first. */
export function totalsBy(grouping: Grouping, expenses: Expense[]): CostRow[] {
  const groups = new Map<string, [Expense, ...Expense[]]>();
  for (const expense of expenses) {
    const key = KEYS[grouping](expense);
    const group = groups.get(key);
    if (group) group.push(expense);
    else groups.set(key, [expense]);
  }
  const rows = [...groups].map(([key, group]) => {
    const { name, repository } = group[0].account;
    return { key, ...(grouping === 'task' ? { name, repository } : { name: key }), ...totalOf(group) };
  });
  const dearer = (a: Total, b: Total) => (grouping === 'day' ? 0 : (b.cost_usd ?? -1) - (a.cost_usd ?? -1));
  return rows.sort((a, b) => dearer(a, b) || (a.key < b.key ? -1 : 1));
}
