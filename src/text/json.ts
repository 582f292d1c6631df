/** Nothing for text that is cut off or half written, as an agent's own files may be. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// Each matches strings first, so that what is inside them is kept.
const COMMENTS = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const TRAILING_COMMAS = /("(?:\\.|[^"\\])*")|,(?=\s*[}\]])/g;

/** JSON as agents take it in their settings. An empty text is an empty object. */
export function parseJsonWithComments(text: string): unknown {
  return JSON.parse(text.replace(COMMENTS, '$1').replace(TRAILING_COMMAS, '$1').trim() || '{}');
}
