import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { sessionIdSchema } from '../../agents/events.ts';
import { adapterNamed } from '../../agents/registry.ts';
import { messageOf } from '../../errors.ts';
import { statePath } from '../../store/paths.ts';
import { loadRecords, type Warn } from '../../store/read.ts';
import { writeAtomically } from '../../store/write.ts';
import type { Session } from '../record.ts';
import { PRICE_TABLE, priceOf } from './prices.ts';
import { readingSchema, readOn } from './reading.ts';

export const accountSchema = z.object({
  schema_version: z.literal(1),
  session_id: sessionIdSchema,
  task_id: z.nullable(z.string()),
  name: z.string(),
  repository: z.nullable(z.string()),
  agent: z.string(),
  started_at: z.string(),
  prices: z.string(),
  transcripts: z.record(z.string(), readingSchema),
});

/** What a session and its subagents have used. It outlives the session, its task and its transcripts. */
export type Account = z.infer<typeof accountSchema>;
type TaskNames = Map<string, { name: string; repository: { name: string } }>;

export function loadAccounts(warn: Warn): Account[] {
  return loadRecords(statePath('costs'), accountSchema, warn);
}

/** Every account, brought up to date with these sessions' transcripts. */
export function updateAccounts(sessions: Session[], tasks: TaskNames, warn: Warn): Account[] {
  const stored = new Map(loadAccounts(warn).map((account) => [account.session_id, account]));
  const accounts = new Map([...stored].map(([id, account]) => [id, repriced(account)]));
  for (const session of sessions) {
    const account = accountOf(session, accounts.get(session.session_id), tasks, warn);
    if (account) accounts.set(session.session_id, account);
  }
  for (const [id, account] of accounts)
    if (!isDeepStrictEqual(account, stored.get(id))) saveAccount(account, warn);
  return [...accounts.values()];
}

function accountOf(
  session: Session,
  earlier: Account | undefined,
  tasks: TaskNames,
  warn: Warn,
): Account | undefined {
  const { session_id, task_id, agent, conversation, started_at } = session;
  const reader = adapterNamed(agent ?? '')?.reader;
  if (!reader || !agent || !conversation) return undefined;

  const transcripts = { ...earlier?.transcripts };
  const read = (path: string) =>
    attempt(`read ${path}`, warn, () => {
      const reading = readOn(path, reader, transcripts[path]);
      if (reading) transcripts[path] = reading;
    });
  read(conversation);
  attempt(`find the subagents of ${session_id}`, warn, () => {
    for (const { path } of reader.subagents?.(conversation) ?? []) read(path);
  });
  if (Object.keys(transcripts).length === 0) return undefined;

  const task = tasks.get(task_id ?? '');
  return {
    schema_version: 1,
    session_id,
    task_id,
    name: task?.name ?? (task_id && earlier?.name) ?? session.name ?? session_id,
    repository: task?.repository.name ?? earlier?.repository ?? null,
    agent,
    started_at: earlier?.started_at ?? started_at,
    prices: PRICE_TABLE,
    transcripts,
  };
}

function repriced(stored: Account): Account {
  if (stored.prices === PRICE_TABLE) return stored;
  const account = { ...structuredClone(stored), prices: PRICE_TABLE };
  for (const { charges } of Object.values(account.transcripts))
    for (const charge of charges) charge.usd = priceOf(charge, charge.at);
  return account;
}

/** Needs no lock: each offset is written with its own charges, so either of two writers leaves a true record. */
export function saveAccount(account: Account, warn: Warn): void {
  const path = statePath('costs', `${account.session_id}.json`);
  attempt(`write ${path}`, warn, () =>
    writeAtomically(path, `${JSON.stringify(account)}\n`, { fsync: false }),
  );
}

function attempt(what: string, warn: Warn, work: () => void): void {
  try {
    work();
  } catch (error) {
    warn(`Could not ${what}: ${messageOf(error)}.`);
  }
}
