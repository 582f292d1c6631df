import type { Control } from './control.ts';
import type { Asked } from './dialogs.ts';
import type { Evidence, Report } from './events.ts';
import type { Plugin } from './plugin.ts';
import type { Reader } from './transcript.ts';

export interface LaunchRequest {
  /** The id under which the session is known until the agent reports one of its own. */
  sessionId: string;
  directory: string;
  /** The user's own arguments for the agent. */
  args: string[];
  prompt?: string;
  /** Reopen the conversation `sessionId`, which the agent once reported, instead of starting one. */
  resume?: boolean;
  /** Start from a copy of the conversation that has this id. */
  fork?: string;
  model?: string;
  effort?: string;
  /** The effort while it plans, for an agent that can keep the two apart. */
  planEffort?: string;
  /** False when the agent must start unmodified. */
  hooks: boolean;
}

export interface UnattendedRequest extends Pick<LaunchRequest, 'sessionId' | 'args'> {
  prompt: string;
  /** The starts of the commands that it must be able to run without asking. */
  commands: string[];
  /** A folder outside its own that those write to. */
  writable: string;
}

export interface Launch {
  args: string[];
  env?: Record<string, string>;
}

/** How and where an agent is started, which decides what settings it finds. */
export interface Setup extends Pick<LaunchRequest, 'directory' | 'args' | 'hooks'> {
  env: NodeJS.ProcessEnv;
}

/** What an adapter may look at to find an agent's status file. */
export interface Whereabouts {
  session_id: string;
  state: string;
  since: string;
  pid: number | null;
  conversation: string | null;
  dialogs: unknown[];
}

/** Each source of evidence returns nothing for what it does not recognise. They are tried in this order. */
export interface Observer {
  hook?(payload: unknown): Report | undefined;
  /** A file of the agent's own: its status, or the end of its transcript. Asked every second. */
  statusFile?(session: Whereabouts): Evidence | undefined;
  pane?(pane: { title: string; command: string }, session?: Whereabouts): Evidence | undefined;
  /** Also gets the pane and the session, for an agent whose title or files count only where its screen agrees. */
  screen?(
    screen: string,
    pane?: { title: string; command: string; activity?: number },
    session?: Whereabouts,
  ): Evidence | undefined;
  /**
   * Asked when a hook says that a turn has finished. True while a hook of the user's could yet send the agent back
   * to work. The turn then lasts until `certain` evidence ends it.
   */
  mayGoOn?(session: Whereabouts & { directory: string | null; tmux_pane_id: string | null }): boolean;
  /** Asked when the user moves to another conversation in mid-turn. True if the turn runs on, out of our sight. */
  runsOn?(session: Whereabouts): boolean;
  /** What is typed in its input box and not sent, from a screen with its colours. Nothing if that is out of sight. */
  draft?(screen: string): string | undefined;
  /** All that a dialog asks, from the payload that opened it. */
  request?(payload: unknown): Asked | undefined;
  /** Matches the first line of a dialog on its screen. */
  dialogTop?: RegExp;
  /** For an agent with no transcript: its screen down to the end of its last reply. */
  reply?(screen: string[]): string[];
  /** The part of the terminal's title that names the conversation. */
  title?(pane: { title: string; command: string }): string | undefined;
}

/** What an agent stops to ask the gates about. */
export type GateQuestion = { session?: string; directory?: string } & (
  | { about: 'command'; command: string }
  | { about: 'approved plan' }
);

export interface GateAnswer {
  decision?: 'deny' | 'ask';
  /** For the model, or for the dialog. */
  reason?: string;
  /** For the user. */
  warning?: string;
  /** For the model, after its plan was approved. */
  advice?: string;
}

export interface Gatekeeper {
  /** The agent can put a command before the user. Where it cannot, such a command is denied. */
  canAsk: boolean;
  read(payload: unknown): GateQuestion | undefined;
  /** What the hook prints, as JSON. */
  answer(answer: GateAnswer): unknown;
}

/** All that `ad` knows about one agent. */
export interface Adapter {
  /** As users write it, and as records store it. */
  name: string;
  label: string;
  /** The program that starts it. */
  command: string;
  /** The version that the real-agent tests drive. */
  testedVersion?: string;
  /** The packages that `npx` and the like would run it from. */
  packages?: string[];
  /** Recognises its first screen, when a wrapper of some other name has started it. */
  greeting?: RegExp;
  /** `launch` can reopen a conversation. */
  resumes?: boolean;
  /** `launch` can copy a conversation into another folder. */
  forks?: boolean;
  /** Where it would look for a conversation that has come from another machine. */
  conversationFile?(conversation: { id: string; began: string; directory: string }): string;
  /** It goes on by itself once a usage limit has ended. */
  outwaitsLimit?: boolean;
  /** Variables that move its settings and history. A resumed session gets the values that it began with. */
  homeVariables?: string[];
  /** It is a shell or a plain command: it takes no prompt, and waiting at its own asks for no attention. */
  plain?: boolean;
  /** Variables that the agent sets for its own children, which a new agent must not inherit. */
  ownVariables?: RegExp;
  launch(request: LaunchRequest): Launch | Promise<Launch>;
  /** Starts it so that it answers one prompt and ends, with no terminal and as few rights as it can be given. */
  unattended?(request: UnattendedRequest): Launch;
  /** A sentence for each setting that `ad` cannot work with: where it is set, what is off, and what to do. */
  warnings?(setup: Setup): string[] | Promise<string[]>;
  /** The prompt that invokes a skill, or nothing if the agent lacks it. */
  invokeSkill?(skill: string, text: string): string | undefined;
  observe?: Observer;
  gate?: Gatekeeper;
  control?: Control;
  /** Reads its transcripts. */
  reader?: Reader;
  /** What makes it report when it is started by hand. */
  plugin?: Plugin;
}

/** A flag with its value, or nothing if there is no value. */
export function flag(name: string, value: string | undefined): string[] {
  return value === undefined ? [] : [name, value];
}
