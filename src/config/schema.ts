import * as z from 'zod/mini';
import { COMMIT_RULES } from './commit-rules.ts';

/** A schema's own message finishes the sentence "<key> must be …". */
const text = z.string('text in quotes').check(z.trim(), z.minLength(1, 'text that is not empty'));
const flag = z.boolean('true or false');
const list = z.array(text, 'a list of texts, such as ["a", "b"]');
const seconds = z
  .number('a number of seconds')
  .check(z.positive('more than 0 seconds'), z.maximum(86_400, 'at most 86400 seconds'));
const colour = z
  .string('text in quotes')
  .check(z.regex(/^(#[0-9a-f]{6}|[a-z]+\d*)$/i, 'a tmux colour, such as "red", "colour208" or "#ff8800"'));

function oneOf<const T extends readonly string[]>(values: T) {
  return z.enum(values, `one of ${values.map((value) => `"${value}"`).join(', ')}`);
}

function table<T extends z.core.$ZodShape>(shape: T) {
  return z.partial(z.object(shape, 'a table'));
}

function tablesByName<T extends z.ZodMiniType>(entry: T) {
  return z.record(z.string(), entry, 'a table');
}

function perGroup<T extends z.ZodMiniType>(value: T) {
  return table({ blocked: value, waiting: value, running: value, review: value, pr: value, merged: value });
}

const words = z.array(z.string('text in quotes'), 'a list of texts');
const pattern = z.string('text in quotes').check(z.refine(isRegularExpression, 'a regular expression'));

function isRegularExpression(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

export const agentSchema = table({
  command: text,
  args: words,
  resume: words,
  screen: table({
    permission: pattern,
    plan: pattern,
    question: pattern,
    error: pattern,
    running: pattern,
    idle_prompt: pattern,
  }),
  keys: table({ approve: list, reject: list, interrupt: list }),
});
export type AgentSettings = z.infer<typeof agentSchema>;

const effort = oneOf(['minimal', 'low', 'medium', 'high', 'xhigh', 'max']);

export const STRATEGIES = ['rebase', 'squash', 'merge'] as const;
export type Strategy = (typeof STRATEGIES)[number];

const TEST_OCCASIONS = ['merge', 'commit', 'push'] as const;
export type TestOccasion = (typeof TEST_OCCASIONS)[number];

export const settingsSchema = table({
  agent: text,
  worktrees: table({ dir: text, base: text, setup: list }),
  test: table({
    command: text,
    on: z.array(oneOf(TEST_OCCASIONS), 'a list, such as ["merge", "push"]'),
    timeout: seconds,
  }),
  effort: table({ default: effort, plan: effort }),
  notifications: table({ enabled: flag, sound: flag, command: text }),
  merge: table({ strategy: oneOf(STRATEGIES) }),
  gates: table({
    protected: list,
    strict: flag,
    main_commit: flag,
    commit_lint: flag,
    commit_rules: table(COMMIT_RULES),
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
