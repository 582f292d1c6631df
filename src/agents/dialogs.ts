import * as z from 'zod/mini';
import { loose, text } from './payloads.ts';
import { bottomLines } from './screens.ts';

export interface Question {
  question: string;
  options: { label: string; description?: string }[];
  takesSeveral: boolean;
}

/** All that a dialog asks. */
export type Asked = { text: string } | { questions: Question[] };

const flag = loose(z.boolean());
const questionsSchema = z.lazy(() =>
  z.array(
    z.object({
      question: z.string(),
      options: z._default(z.array(z.object({ label: z.string(), description: text })), []),
      multiSelect: flag,
      multiple: flag,
    }),
  ),
);

const SIGNS: Record<string, string> = { old_string: '- ', new_string: '+ ', content: '+ ' };

/** A tool's call as a person would read it, with nothing left out. */
export function askedBy(tool: string, input: Record<string, unknown>): Asked {
  const questions = questionsSchema.safeParse(input.questions).data;
  if (questions?.length)
    return {
      questions: questions.map(({ multiSelect, multiple, ...rest }) => ({
        ...rest,
        takesSeveral: Boolean(multiSelect ?? multiple),
      })),
    };
  const main = ['command', 'plan', 'diff'].find((field) => typeof input[field] === 'string');
  const start = main ? `${main === 'command' && tool !== 'apply_patch' ? '$ ' : ''}${input[main]}` : tool;
  const rest = Object.entries(input).flatMap(([field, value]) => {
    if (field === main || value === undefined || value === null) return [];
    const shown = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
    return SIGNS[field] ? shown.trimEnd().replace(/^/gm, SIGNS[field]) : `${field}: ${shown}`;
  });
  return { text: [start.trimEnd(), ...rest].join('\n') };
}

const callSchema = z.lazy(() =>
  z.object({ tool_name: z.string(), tool_input: z.record(z.string(), z.unknown()) }),
);

/** For the payloads of Claude Code and Codex. */
export function askedInHook(payload: unknown): Asked | undefined {
  const call = callSchema.safeParse(payload).data;
  return call && askedBy(call.tool_name, call.tool_input);
}

/** For the payloads of our own plugins, which have the call as JSON. */
export function askedInPlugin(payload: unknown): Asked | undefined {
  const whole = z.object({ whole: z.string() }).safeParse(payload).data?.whole;
  return whole === undefined ? undefined : askedInHook(JSON.parse(whole));
}

const OPTION = /^( *)([❯›●>] +)?(\d)\. +(.*)/;

/** The labels of a dialog's numbered list. It is the last that counts from 1, and has the cursor in it. */
export function numberedOptions(screen: string): string[] {
  const lines = bottomLines(screen, 60).map((line) => line.replace(/^ ?│|\s*│$/g, ''));
  const first = lines.findLastIndex((line) => OPTION.exec(line)?.[3] === '1');
  const labels: string[] = [];
  let [indent, hasCursor] = [0, false];
  for (const line of first < 0 ? [] : lines.slice(first)) {
    const [, , cursor, number, label = ''] = OPTION.exec(line) ?? [];
    if (Number(number) === labels.length + 1) {
      labels.push(label);
      indent = line.length - label.length;
      hasCursor ||= Boolean(cursor);
    } else if (line.search(/\S/) >= indent) labels.push(`${labels.pop()}  ${line.trim()}`);
    else break;
  }
  return hasCursor ? labels : [];
}

/** Where a label has a description or a second line, two blanks come before it. */
const END = String.raw`(?: \(\S+\))?(?: {2}|$)`;
const ALLOWS_ONCE = new RegExp(
  `^(?:Yes|Yes, (?:proceed|just this once|manually (?:approve|accept) edits|implement this plan|clear context and implement)|Allow once)${END}`,
);
const ALLOWS_NOTHING =
  /^(No\b|Reject|Deny|Cancel|Decline|Back to|Don't trust|Modify with external|Review hooks|Continue without)/;
const OPENS_FIELD =
  /^(Tell Claude what|Type (something|your)|Enter a custom|No, and tell|No, suggest|None of the above)/;

export function opensTextField(label: string): boolean {
  return OPENS_FIELD.test(label);
}

/** An option that is not known to allow this one request at most is taken to allow more. */
export function widens(label: string): boolean {
  return ![ALLOWS_ONCE, ALLOWS_NOTHING, OPENS_FIELD].some((pattern) => pattern.test(label));
}
