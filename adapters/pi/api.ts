// The part of pi's extension API that is used here.

export interface Context {
  cwd: string;
  hasUI: boolean;
  model?: { id: string };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getSessionName(): string | undefined;
  };
  ui: {
    confirm(title: string, message: string, options: { signal: AbortSignal }): Promise<boolean>;
    notify(message: string, type: 'warning'): void;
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
  sendUserMessage(text: string, options: { deliverAs: 'followUp'; expandPromptTemplates: boolean }): void;
}
