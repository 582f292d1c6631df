/**
 * Reads configuration that is written in JavaScript or YAML but holds only data, without running it.
 * Each reader throws at anything else, so that it never guesses.
 */

const SCRIPT_TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$.]+|\S/g;
const YAML_TOKEN = /"(?:\\.|[^"\\])*"|'(?:''|[^'])*'|[[\]{},:]|(?:[^[\]{},:\s]|:(?=\S)| +(?=[^[\]{},:\s]))+/g;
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
  ['.inf', Infinity],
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
  const value = takeValue(tokens, (token) =>
    /^'[^\\]*'$/.test(token) ? token.slice(1, -1) : (scalar(token) ?? notData()),
  );
  return EXPORT.test([...before, '@', ...tokens].join(' ')) ? value : notData();
}

function scalar(token: string): unknown {
  return /^("|\d+$)/.test(token) ? JSON.parse(token) : CONSTANTS.get(token);
}

/** Takes one value in brackets or braces, or a single one, from the front of `tokens`. */
function takeValue(tokens: string[], leaf: (token: string) => unknown): unknown {
  const first = tokens.shift() ?? notData();
  if (first !== '[' && first !== '{') return leaf(first);
  const end = first === '[' ? ']' : '}';
  const entries: [string, unknown][] = [];
  while (tokens[0] !== end) {
    const [key = '', colon = ':'] = first === '{' ? tokens.splice(0, 2) : [];
    if (colon !== ':') notData();
    entries.push([key.replace(/^['"]|['"]$/g, ''), takeValue(tokens, leaf)]);
    if (tokens[0] !== end && tokens.shift() !== ',') notData();
  }
  tokens.shift();
  return first === '{' ? Object.fromEntries(entries) : entries.map(([, value]) => value);
}

const YAML_KEY = /^ *(?:"([^"]*)"|'([^']*)'|([^\s'"[{][^:]*)):(?: +|$)/;
const YAML_ITEM = /^ *-(?= |$)/;
const depthOf = (line: string): number => line.search(/\S/);

/** Maps and lists, in blocks or in brackets. No anchors, tags or text over several lines. */
export function readYaml(text: string): unknown {
  const lines = text
    .split(/\r?\n/)
    .map((line) => line.replace(/("(?:\\.|[^"\\])*"|'[^']*')|(?:^|\s)#.*/g, '$1').trimEnd());
  return readBlock(lines.filter((line) => line !== '' && line !== '---'));
}

function readBlock(lines: string[]): unknown {
  const [first] = lines;
  if (first === undefined) return null;
  const isList = YAML_ITEM.test(first);
  if (!isList && !YAML_KEY.test(first)) return readInline(lines.join(' ').trim());
  const parts: string[][] = [];
  for (const line of lines) {
    // A list may stand as far left as the key that holds it.
    const begins =
      depthOf(line) <= depthOf(first) && (isList ? YAML_ITEM.test(line) : !/^ *[-\]}]/.test(line));
    if (begins) parts.push([]);
    (parts.at(-1) ?? notData()).push(line);
  }
  if (isList)
    return parts.map(([head = '', ...rest]) =>
      readBlock([head.replace('-', ' '), ...rest].filter((line) => line.trim())),
    );
  return Object.fromEntries(
    parts.map(([head = '', ...rest]) => {
      const [whole, ...names] = YAML_KEY.exec(head) ?? notData();
      const inline = head.slice(whole.length);
      return [names.join(''), inline ? readInline([inline, ...rest].join(' ')) : readBlock(rest)];
    }),
  );
}

function readInline(text: string): unknown {
  const tokens = /^[[{]/.test(text) ? (text.match(YAML_TOKEN) ?? []).map((each) => each.trim()) : [text];
  const value = takeValue(tokens, (token) => {
    if (/^[&*!|>]/.test(token)) notData();
    return /^'.*'$/.test(token) ? token.slice(1, -1).replaceAll("''", "'") : (scalar(token) ?? token);
  });
  return tokens.length === 0 ? value : notData();
}
