import type { Whereabouts } from './adapter.ts';
import type { DIALOGS } from './events.ts';

export interface OpenDialog {
  kind: (typeof DIALOGS)[number];
  /** What the user was told that it asks. */
  reason: string | null;
  /** The agent's or the hook's own id for it, if its event had one. */
  request: string | null;
}

/** A live session and its pane. The caller holds the session's lock, and has just checked its state. */
export interface PaneHandle {
  session: Whereabouts & {
    directory: string | null;
    conversed: boolean;
    subagents: unknown[];
    phase: string;
  };
  /** The program that runs the session, the user's arguments, and the variables that say where its settings are. */
  program: string | undefined;
  args: string[];
  env: Record<string, string>;
  /** The pane as it is now. With `colour`, escape codes tell a dim placeholder from typed text. */
  screen(options?: { colour?: boolean }): Promise<string>;
  pane(): Promise<{ title: string; command: string; pid: number }>;
  /** Keys by their tmux names, such as `Enter`, `Escape`, `C-s` or `y`. */
  press(...keys: string[]): Promise<void>;
  /** A bracketed paste, and in the same instant any keys after it. */
  paste(text: string, ...keysAfter: string[]): Promise<void>;
}

/**
 * What the agent did with text: it is about to begin a `turn` with it, has `queued` it behind the turn that is under
 * way, or has taken it as a `command` of its own, which may or may not begin one.
 */
export type Receipt = 'turn' | 'queued' | 'command';

export const ANSWERS = ['approve', 'reject', 'answer'] as const;
export type Answer = (typeof ANSWERS)[number];

/** Each throws a `Failure`, having changed nothing, where it cannot act safely. */
export interface Control {
  /**
   * Submits text exactly once, to an agent that is idle or at work, and returns once it was seen to take it.
   * The text reaches the model as text, unless it names a command that the agent really has.
   * It must never answer a dialog that opens meanwhile, nor submit or lose a draft.
   */
  send(handle: PaneHandle, text: string): Promise<Receipt>;
  /** Ends the turn. Here and below, the caller checks that the session then moves on. */
  interrupt(handle: PaneHandle): Promise<void>;
  /** Allows this one request, and never widens the permission mode. */
  approve?(handle: PaneHandle, dialog: OpenDialog): Promise<void>;
  /** Returns true if the agent got the reason too. Otherwise the caller sends it as the next prompt. */
  reject?(handle: PaneHandle, dialog: OpenDialog, reason: string | undefined): Promise<boolean>;
  /** Answers a question: by an option's number or label, or in free text. Says so if the same dialog now asks its next. */
  answer?(
    handle: PaneHandle,
    dialog: OpenDialog,
    text: string,
  ): Promise<void> | Promise<'asks more' | undefined>;
  /** Those of the three above that would refuse this dialog, so that they are not offered. */
  cannot?(dialog: OpenDialog, screen: string): Answer[];
  /** The labels of its options, in the agent's own order. Left out, the numbered list on the screen. */
  options?(dialog: OpenDialog): string[];
  /** Takes an option of a permission or a plan, whatever that allows. `number` counts from 1. */
  choose?(handle: PaneHandle, dialog: OpenDialog, number: number): Promise<void>;
}
