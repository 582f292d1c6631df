/** Nothing for text that is cut off or half written, as an agent's own files may be. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
