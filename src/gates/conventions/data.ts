// Reads a JavaScript configuration that holds only data, without running it. Anything else throws.

const SCRIPT_TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$.]+|\S/g;
const TYPE_IMPORT =
  /^import\s+(type\s[^;]*?from\s*['"][^'"]+|\{[^}]*\}\s*from\s*['"]@commitlint\/types)['"];?/gm;
/** What may stand around the object, once its tokens are joined by blanks. */
const EXPORT =
  /^(?:['"]use strict['"] (?:; )?)?(?:(?:export default|module\.exports =) @|const (\S+) (?:: \S+ )?= @ (?:; )?(?:export default|module\.exports =) \1)(?: (?:satisfies|as) \S+)?(?: ;)?$/;

const CONSTANTS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['Infinity', Infinity],
  ...['Disabled', 'Warning', 'Error'].map((name, level) => [`RuleConfigSeverity.${name}`, level] as const),
]);

function notData(): never {
  throw new SyntaxError('This is more than plain data.');
}

/** The object that a module exports. */
export function readModule(text: string): unknown {
  const tokens = (text.replace(TYPE_IMPORT, '').match(SCRIPT_TOKEN) ?? []).filter(
    (each) => !/^\/[/*]/.test(each),
  );
  const before = tokens.splice(0, tokens.indexOf('{'));
  const value = takeValue(tokens);
  return EXPORT.test([...before, '@', ...tokens].join(' ')) ? value : notData();
}

function scalar(token: string): unknown {
  if (/^'[^\\]*'$/.test(token)) return token.slice(1, -1);
  if (/^("|\d+$)/.test(token)) return JSON.parse(token);
  return CONSTANTS.has(token) ? CONSTANTS.get(token) : notData();
}

/** Takes one value in brackets or braces, or a single one, from the front of `tokens`. */
function takeValue(tokens: string[]): unknown {
  const first = tokens.shift() ?? notData();
  if (first !== '[' && first !== '{') return scalar(first);
  const end = first === '[' ? ']' : '}';
  const entries: [string, unknown][] = [];
  while (tokens[0] !== end) {
    const [key = '', colon = ':'] = first === '{' ? tokens.splice(0, 2) : [];
    if (colon !== ':') notData();
    entries.push([key.replace(/^['"]|['"]$/g, ''), takeValue(tokens)]);
    if (tokens[0] !== end && tokens.shift() !== ',') notData();
  }
  tokens.shift();
  return first === '{' ? Object.fromEntries(entries) : entries.map(([, value]) => value);
}
