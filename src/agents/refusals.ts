import { Failure } from '../errors.ts';
import type { Evidence } from './events.ts';

/** For a dialog that cannot safely be answered from outside its pane. */
export function leftToUser(problem: string): Failure {
  return new Failure(problem, { hint: 'Answer it in its pane: ad open <name>' });
}

/** For a pane that does not show what it should. */
export function unexpectedScreen(problem: string): Failure {
  return new Failure(problem, { hint: 'See what it shows: ad tail <name>' });
}

export function noInputBox(): Failure {
  return unexpectedScreen('Its input box is not on the screen, so nothing was typed.');
}

export function draftInTheWay(): Failure {
  return new Failure('Something is typed in its input box and not sent, so it was left alone.', {
    hint: 'Send or clear that first: ad open <name>',
  });
}

/** Throws if the screen shows a dialog, which Enter would answer. */
export function requireNoDialog(evidence: Evidence | undefined): void {
  if (evidence?.state === 'permission' || evidence?.state === 'plan' || evidence?.state === 'question')
    throw unexpectedScreen('A dialog has just opened, so the text was not submitted.');
}

export function notPasted(): Failure {
  return unexpectedScreen('The text did not appear in the input box, so it was not submitted.');
}

/** For an agent whose queue takes everything for text. A slash and one word is meant as a command, known or not. */
export function requireNoCommand(text: string, known: string): void {
  const [, name, rest] = /^\s*\/([\w:-]+)(\s.*)?$/s.exec(text) ?? [];
  if (!name || (rest?.trim() && !known.split(/\s+/).includes(name))) return;
  throw new Failure('This agent takes no slash command during a turn.', {
    hint: 'Wait for it: ad wait <name>',
  });
}

/** For the commands that only an agent's own screen runs, which its socket would pass on as text. */
export function requireNoScreenCommand(text: string, known: string): void {
  const name = /^\/(\S+)/.exec(text)?.[1];
  if (!name || !known.split(/\s+/).includes(name)) return;
  throw new Failure(`ad cannot run /${name} in this agent.`, { hint: 'Type it in its pane: ad open <name>' });
}
