import * as z from 'zod/mini';
import { agentSchema } from './agent-schema.ts';
import { commitRulesSchema } from './commit-rules.ts';
import { STRATEGIES } from './defaults.ts';
import { commands, flag, list, oneOf, table, tablesByName, text } from './values.ts';

const seconds = z
  .number('a number of seconds')
  .check(z.positive('more than 0 seconds'), z.maximum(86_400, 'at most 86400 seconds'));
const attempts = z.int('a whole number').check(z.nonnegative('0 or more'), z.maximum(20, 'at most 20'));
const amount = z.int('a whole number').check(z.nonnegative('0 or more'));
const dollars = z.number('a number of dollars').check(z.positive('more than 0 dollars'));
const rate = z.number('a number of dollars per million tokens').check(z.nonnegative('0 dollars or more'));
const price = z.object(
  { input: rate, output: rate, cache_read: z.optional(rate), cache_write: z.optional(rate) },
  'a table under the name of a model, such as [prices."gpt-5.2"]',
);
const colour = z
  .string('text in quotes')
  .check(
    z.trim(),
    z.toLowerCase(),
    z.regex(/^(#[0-9a-fA-F]{6}|[a-zA-Z]+\d*)$/, 'a tmux colour, such as "red", "colour208" or "#ff8800"'),
  );

function perGroup<T extends z.ZodMiniType>(value: T) {
  return table({ blocked: value, waiting: value, running: value, review: value, pr: value, merged: value });
}

export const EFFORTS = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
const effort = oneOf(EFFORTS);

const TEST_OCCASIONS = ['merge', 'commit', 'push', 'turn'] as const;
export type TestOccasion = (typeof TEST_OCCASIONS)[number];

export const settingsSchema = table({
  agent: text,
  worktrees: table({ dir: text, base: text, setup: commands, teardown: commands, panes: commands }),
  test: table({
    command: text,
    on: z.array(oneOf(TEST_OCCASIONS), 'a list, such as ["merge", "push"]'),
    timeout: seconds,
  }),
  effort: table({ default: effort, plan: effort }),
  notifications: table({ enabled: flag, sound: flag, command: text }),
  budget: table({ session_usd: dollars, day_usd: dollars }),
  prices: tablesByName(price),
  merge: table({ strategy: oneOf(STRATEGIES), push: flag, attempts }),
  queue: table({ max_running: amount, max_review: amount }),
  hosts: tablesByName(table({ destination: text, path: text, max_running: amount, copy_included: flag })),
  gates: table({
    protected: list,
    strict: flag,
    main_commit: flag,
    commit_lint: flag,
    commit_rules: commitRulesSchema,
    test: flag,
    no_verify: flag,
    destructive: flag,
    pr_skill: flag,
    codex_write: flag,
    codex_delegation: flag,
  }),
  tmux: table({ keys: table({ pick: text, next: text }), icons: perGroup(text), colours: perGroup(colour) }),
  kinds: tablesByName(table({ prefix: z.string('text in quotes'), skill: text, agent: text })),
  agents: tablesByName(agentSchema),
});

export type Settings = z.infer<typeof settingsSchema>;
