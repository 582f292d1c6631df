// The part of OpenCode's plugin and server APIs that is used here.

type Call = (request: { url: string; body?: object }) => Promise<{ data?: unknown; error?: unknown }>;

export interface PluginInput {
  directory: string;
  /** The typed client has no way to answer a question or to give a reason, so its transport is used. */
  client: { _client: { get: Call; post: Call } };
}

export interface SessionInfo {
  parentID?: string;
  title?: string;
  agent?: string;
  model?: { id: string; providerID: string; variant?: string };
}

export interface Properties {
  sessionID?: string;
  id?: string;
  requestID?: string;
  permission?: string;
  patterns?: string[];
  metadata?: { command?: string };
  questions?: { question: string; options?: { label: string }[]; multiple?: boolean }[];
  status?: { type: string };
  error?: { name?: string; data?: { message?: string } };
  info?: SessionInfo;
  part?: { type: string; reason?: string };
}

export interface BusEvent {
  type: string;
  properties: Properties;
}

export interface ChatMessage {
  message: { agent?: string; model?: { modelID?: string; variant?: string } };
  parts: { text?: string; synthetic?: boolean }[];
}

export type Server = (method: 'get' | 'post', url: string, body?: object) => Promise<unknown>;

export function serverOf({ client }: PluginInput): Server {
  return async (method, url, body) => {
    const { data, error } = await client._client[method]({ url, body });
    if (error) throw new Error(`OpenCode refused: ${JSON.stringify(error)}`);
    return data;
  };
}
