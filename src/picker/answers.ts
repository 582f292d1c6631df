import { opensTextField, type Question, widens } from '../agents/dialogs.ts';
import { approve, choose, reject, send } from '../app/talk.ts';
import type { Row } from '../board/rows.ts';
import { Cancelled } from '../errors.ts';
import { adapterOf } from '../sessions/adapter-of.ts';
import { dialogId } from '../sessions/record.ts';
import { abridge, oneLine } from '../text/plain.ts';
import { agentRef } from './actions.ts';
import type { Desk, Flow } from './perform.ts';
import type { PromptQueue } from './prompts.ts';

// What the keys say to an agent. Each names the dialog that it was meant for, and any other is refused.

const OWN_WORDS = 'own';
/** Starts the name of a draft in the user's own words. */
const ANSWER = 'answer';

function inputFor(row: Row): { ref: string; dialog: string | undefined } {
  return { ref: agentRef(row), dialog: (row.session && dialogId(row.session)) ?? undefined };
}

export const approving: Flow = async ({ jobs }, { rows }) => {
  for (const row of rows)
    void jobs.start(
      [row],
      'approving',
      async (context) => `${row.label} approved: ${(await approve(context, inputFor(row))).answered}`,
    );
};

export const rejecting: Flow = async ({ prompts, jobs }, { rows: [row] }) => {
  if (!row) return;
  const draft = `reject ${row.key}`;
  const reason = await prompts.text(`Reject ${row.label}. What should it do instead? (optional)`, {
    hasLines: true,
    draft,
  });
  void jobs.start([row], 'rejecting', async (context) => {
    const { answered } = await reject(context, { ...inputFor(row), reason });
    prompts.drafts.delete(draft);
    return `${row.label} rejected: ${answered}`;
  });
};

export const replying: Flow = async (desk, action) => {
  const { rows, request, leftOut } = action;
  // To an agent that asks for leave, words say what to do instead.
  if (rows[0]?.session?.state === 'permission' || rows[0]?.session?.state === 'plan')
    return rejecting(desk, action);
  const [first, ...later] = request?.questions ?? [];
  const draft = `reply ${rows.map(({ key }) => key)}`;
  const to = `To ${abridge(
    rows.map(({ label, session }) =>
      rows.length > 1 && session && adapterOf(session)?.plain ? `${label} (a shell)` : label,
    ),
    6,
  ).join(', ')}:`;
  const question = [...abridge(leftOut, 3), first ? `${to} ${first.question}` : to].join('\n');
  const text = await desk.prompts.text(question, { hasLines: true, draft });
  if (!text.trim()) throw new Cancelled();
  sendTo(desk, rows, await withLaterAnswers(desk.prompts, text, later), draft);
};

export const choosing: Flow = async (desk, action) => {
  const { rows, request, option = 1 } = action;
  const [row] = rows;
  if (!row || !request) return;
  const label = request.options[option - 1] ?? '';
  if (request.kind === 'question') {
    if (opensTextField(label)) return replying(desk, action);
    const [first, ...later] = request.questions;
    const answer = first?.takesSeveral ? await answerTo(desk.prompts, first, String(option)) : String(option);
    return sendTo(desk, rows, await withLaterAnswers(desk.prompts, answer, later));
  }
  if (opensTextField(label)) return rejecting(desk, action);
  if (widens(label))
    await desk.prompts.confirm(
      `${oneLine(label, 600)}\nThat widens what ${row.label} may do without asking. Choose it?`,
    );
  void desk.jobs.start(rows, 'answering', async (context) => {
    await choose(context, { ref: agentRef(row), dialog: request.dialog, option, label });
    return `${row.label}: ${oneLine(label, 80)}`;
  });
};

/** Several questions are answered together, with a line for each. */
async function withLaterAnswers(prompts: PromptQueue, first: string, later: Question[]): Promise<string> {
  const answers = [first];
  for (const question of later) answers.push(await answerTo(prompts, question));
  return later.length > 0 ? answers.map((answer) => answer.replaceAll('\n', ' ')).join('\n') : first;
}

async function answerTo(
  prompts: PromptQueue,
  { question, options, takesSeveral }: Question,
  first?: string,
): Promise<string> {
  const choices = [
    ...options.map(({ label, description }, at) => ({ value: String(at + 1), label, hint: description })),
    { value: OWN_WORDS, label: 'In your own words…' },
  ];
  const ticked = takesSeveral ? [first ?? []].flat() : undefined;
  const chosen = (await prompts.choose(question, choices, { first, ticked })).split(',');
  if (!chosen.includes(OWN_WORDS)) return chosen.join(',');
  const labels = chosen.flatMap((number) => options[Number(number) - 1]?.label ?? []);
  const typed = await prompts.text(question, {
    draft: `${ANSWER} ${question}`,
    start: labels.map((label) => `${label}, `).join(''),
    hasLines: true,
  });
  if (!typed.trim()) throw new Cancelled();
  return typed;
}

function sendTo({ jobs, prompts }: Desk, rows: Row[], text: string, draft = ''): void {
  for (const row of rows)
    void jobs.start([row], 'sending', async (context) => {
      const { ref, dialog = null } = inputFor(row);
      await send(context, { ref, dialog, text });
      for (const [name, kept] of prompts.drafts)
        if (name === draft || (name.startsWith(ANSWER) && text.includes(kept.replaceAll('\n', ' '))))
          prompts.drafts.delete(name);
      return `Sent to ${row.label}.`;
    });
}
