import * as z from 'zod/mini';
import { list, table, text } from './values.ts';

export const BUILT_IN_AGENTS = ['claude', 'codex', 'pi', 'gemini', 'opencode', 'aider', 'shell'];

const words = z.array(
  z.string('text in quotes'),
  'a list with one text for each word, such as ["--model", "x"]',
);
const pattern = z.string('text in quotes').check(z.refine(isRegularExpression, 'a regular expression'));

function isRegularExpression(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

export const agentSchema = z.lazy(() =>
  table({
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
  }),
);
export type AgentSettings = z.infer<typeof agentSchema>;
