import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import { readAnswer } from './api.ts';
import { gh } from './calls.ts';

const issueSchema = z.object({ title: z.string(), body: z.string(), url: z.string(), state: z.string() });

export async function viewIssue(cwd: string, number: number): Promise<z.infer<typeof issueSchema>> {
  const issue = readAnswer(
    issueSchema,
    await gh(cwd, ['issue', 'view', String(number), '--json', 'title,body,url,state']),
  );
  if (!/\/pull\/\d+$/.test(issue.url)) return issue;
  throw new Failure(`#${number} is a pull request.`, { hint: `To work on it: ad new --pr ${number}` });
}

/** The words with which a pull request closes an issue. */
export function closing(body: string, issueUrl: string | undefined): string {
  const number = issueUrl?.split('/').at(-1);
  const says = new RegExp(`\\b(clos(e|es|ed)|fix(es|ed)?|resolve[sd]?):? (#|\\S+/issues/)${number}\\b`, 'i');
  return !number || says.test(body) ? body : `${body}\n\nCloses #${number}`.trimStart();
}
