/** The least that an agent's hook sends when a turn begins, for `ad doctor` to send in its place. */
export function samplePrompt(session: string): { agent: string; payload: object } {
  return { agent: 'claude', payload: { session_id: session, hook_event_name: 'UserPromptSubmit' } };
}
