import { ANSWERS, type Answer, type OpenDialog } from '../../agents/control.ts';
import { type Asked, numberedOptions, type Question } from '../../agents/dialogs.ts';
import { keptRequest, requestPayload } from '../../agents/requests.ts';
import { adapterOf } from '../adapter-of.ts';
import { lastReply } from '../peek/describe.ts';
import { dialogId, isAlive, isBeforeFirstTurn, type Session } from '../record.ts';
import { isDialog } from '../states.ts';

/** An open dialog, as someone who is not looking at its pane needs to know it. */
export interface Request {
  dialog: string;
  kind: OpenDialog['kind'];
  /** It may hold any character. Empty where there are `questions`. */
  text: string;
  /** The text is the agent's own screen, with its options in it. */
  isScreen: boolean;
  /** False if the agent shows only a part of it, and has told no more. */
  isWhole: boolean;
  questions: Question[];
  /** The labels of those that can be chosen by number, where there are no `questions`. */
  options: string[];
  /** What would work. */
  answers: Answer[];
}

/** How agents say that they have left lines out. */
const LEFT_OUT = /(…|\.{3}) ?(first |last |\+)?\d+ (more )?lines?\b/;

export function openDialog({ state, reason, dialogs }: Session): OpenDialog | undefined {
  return isDialog(state) ? { kind: state, reason, request: dialogs[0]?.request ?? null } : undefined;
}

export function optionsOf(session: Session, dialog: OpenDialog, screen: string): string[] {
  const { control, observe } = adapterOf(session) ?? {};
  if (control?.options) return control.options(dialog);
  const canChoose = dialog.kind === 'question' || control?.choose;
  return canChoose && observe?.screen?.(screen)?.state === dialog.kind ? numberedOptions(screen) : [];
}

export function requestOf(session: Session, screen: string): Request | undefined {
  const [dialog, id] = [openDialog(session), dialogId(session)];
  if (!dialog || !id || !isAlive(session)) return undefined;
  const control = session.tmux_pane_id && !session.out_of_sight ? adapterOf(session)?.control : undefined;
  const refused = [
    dialog.kind === 'question' ? 'approve' : 'answer',
    ...(control?.cannot?.(dialog, screen) ?? []),
  ];
  const asked = askedIn(session);
  const questions = asked && 'questions' in asked ? asked.questions : [];
  return {
    dialog: id,
    kind: dialog.kind,
    ...(asked
      ? { text: 'text' in asked ? asked.text : '', isScreen: false, isWhole: true }
      : shownOn(screen, session)),
    questions,
    options: control && questions.length === 0 ? optionsOf(session, dialog, screen) : [],
    answers: ANSWERS.filter((answer) => control?.[answer] && !refused.includes(answer)),
  };
}

function askedIn(session: Session): Asked | undefined {
  const [dialog] = session.dialogs;
  if (!dialog) return session.reported && session.reason ? { text: session.reason } : undefined;
  const payload =
    requestPayload(keptRequest(session.session_id, dialog)) ??
    (dialog.request && requestPayload(dialog.request));
  const asked = adapterOf(session)?.observe?.request?.(payload);
  const plan = !asked && dialog.kind === 'plan' && lastReply(session, 'plan');
  return plan ? { text: plan } : asked;
}

/** The dialog as its pane shows it, without its frame. */
export function shownOn(screen: string, session: Session): Pick<Request, 'text' | 'isScreen' | 'isWhole'> {
  const top = adapterOf(session)?.observe?.dialogTop;
  const lines = screen.split('\n').map((line) => line.trimEnd());
  const start = lines.findLastIndex((line) => top?.test(line));
  const text = lines
    .slice(Math.max(0, start))
    .map((line) => line.replace(/^ ?(│ ?)+|(\s*│)+$/g, ''))
    .filter((line) => /[^\s─-╿▔]/.test(line))
    .join('\n');
  // What an agent asks before its first turn has the screen to itself.
  const hasTop = !top || start >= 0 || isBeforeFirstTurn(session);
  return { text, isScreen: true, isWhole: text !== '' && hasTop && !LEFT_OUT.test(start < 0 ? '' : text) };
}
