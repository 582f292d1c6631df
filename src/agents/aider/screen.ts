import type { Evidence } from '../events.ts';
import { bottomLines } from '../screens.ts';

/** As in "> ", "architect> " and "diff multi> ". */
const PROMPT = /^((?:[a-z-]+ )?[a-z-]*)>(?: (.*))?$/;
const CONFIRMATION = /^(.+?) \(Y\)es\/\(N\)o.* \[(?:Yes|No)\]:(?: \w*)?$/;
const RULE = /^─{10,}$/;
const TURN_OUTCOME = /^(litellm\.\w+|Tokens: |\^C )/;
const LINES_READ = 100;

interface Prompt {
  draft: string;
  /** Enter adds a line, and Alt-Enter submits. */
  multiline: boolean;
}

export function findPrompt(screen: string): Prompt | undefined {
  const lines = bottomLines(screen, LINES_READ);
  const [line, mode = '', draft = ''] = PROMPT.exec(lines.at(-1) ?? '') ?? [];
  if (line === undefined) return undefined;
  // A reply may hold a line like it, but the real one is the first of its kind under a rule.
  const rule = lines.findLastIndex((each) => RULE.test(each));
  const between = lines.slice(rule + 1, -1);
  const submitted = between.some((each) => PROMPT.test(each)) && !between.every((each) => PROMPT.test(each));
  if (draft && (rule < 0 || submitted)) return undefined;
  return {
    draft: draft || (PROMPT.exec(rule < 0 ? '' : (between.at(-1) ?? ''))?.[2] ?? ''),
    multiline: mode.endsWith('multi'),
  };
}

export function readScreen(screen: string): Evidence | undefined {
  const lines = bottomLines(screen, LINES_READ);
  const question = CONFIRMATION.exec(lines.at(-1) ?? '')?.[1];
  if (question) return { state: 'permission', reason: withSubject(question, lines.at(-2)) };
  if (findPrompt(screen)) return readLastTurn(lines.slice(0, -1));
  return isStarting(lines) ? undefined : { state: 'running' };
}

/** These questions are about the line above them. */
function withSubject(question: string, above: string | undefined): string {
  return above && /^(Run shell|Add (file|URL)|Create new|Allow edits)/.test(question)
    ? `${question} ${above}`
    : question;
}

function readLastTurn(lines: string[]): Evidence {
  const turn = lines.slice(lines.findLastIndex((line) => PROMPT.test(line)) + 1);
  const outcome = turn.findLast((line) => TURN_OUTCOME.test(line)) ?? '';
  if (outcome.startsWith('litellm.')) return { state: 'error', reason: outcome.slice('litellm.'.length) };
  return { state: 'idle_prompt', interrupted: outcome.startsWith('^C') };
}

function isStarting(lines: string[]): boolean {
  const greeted = lines.some((line) => line.startsWith('Aider v'));
  const begun = lines.some((line) => PROMPT.test(line) || line.startsWith('Executing: '));
  return !begun && (greeted || lines.length < 5);
}
