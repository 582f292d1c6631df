// The part of pi's extension API that is used here.

export interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  arguments?: { command?: unknown; path?: unknown };
}

export interface Message {
  role: string;
  content?: string | Block[];
  toolCallId?: string;
  isError?: boolean;
}

export interface Command {
  description: string;
  handler(args: string, context: Context): Promise<void>;
}

export interface Context {
  cwd: string;
  hasUI: boolean;
  model?: { id: string };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getSessionName(): string | undefined;
    getBranch(): { message?: Message }[];
  };
  ui: {
    confirm(title: string, message: string, options: { signal: AbortSignal }): Promise<boolean>;
    notify(message: string, type: 'info' | 'warning'): void;
  };
  isIdle(): boolean;
  abort(): void;
}

export interface PiEvent {
  type: string;
  reason?: string;
  prompt?: string;
  aborted?: boolean;
  kind?: string;
  title?: string;
  toolName?: string;
  input?: { command?: unknown };
  messages?: { stopReason?: string; errorMessage?: string }[];
}

export type Handler = (event: PiEvent, context: Context) => unknown;

export interface Pi {
  on(name: string, handler: Handler): void;
  registerCommand(name: string, command: Command): void;
  sendUserMessage(text: string, options: { deliverAs: 'followUp'; expandPromptTemplates: boolean }): void;
}
