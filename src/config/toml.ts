import { parse, TomlError } from 'smol-toml';
import { Failure } from '../errors.ts';
import { folded } from './values.ts';

const LIMIT = 1024 * 1024;

/** Slips that the parser can only call invalid, by what the line looks like. The first that fits is named. */
const SLIPS: [RegExp, string][] = [
  [/\r(?!$)/, 'lines must end in LF or CRLF, not in CR alone'],
  [/^\s*(\/\/|;)/, 'a comment starts with #'],
  [/^[^"'#]*[“”„‘’]|^[^"'#]*["'][^"']*[”’]\W*$|,\s*[“„‘]/, 'quotes must be straight ("), not curly'],
  [
    /^[^"'#]*[\u00a0\u200b\u3000\ufeff]/,
    'there is a no-break or invisible space, where only a plain one may be',
  ],
  [/^\s*[\w.-]+\s*:/, 'a key is followed by =, not by a colon'],
  [
    /^[^=]*=\s*(True|TRUE|False|FALSE|[Yy]es|[Nn]o|[Oo]n|[Oo]ff)\s*(#.*)?$/,
    'a switch is true or false, in lower case',
  ],
  [
    /^[^=]*=\s*"[^"]*\\[^"\\btnfru]/,
    "a backslash in double quotes starts an escape; use / or 'single quotes'",
  ],
  [/^[^=]*=\s*\$?\d+(,\d|\s*[a-z$%])|^[^=]*=\s*\$\d/i, 'a number has no unit and no comma'],
  [/^[^=]*=[\s[]*(?!true|false)[a-zA-Z~./]/, 'text goes in quotes'],
];

export function parseToml(text: string, file: string): unknown {
  if (text.length > LIMIT) throw new Failure(`${file} is larger than 1 MiB.`);
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Failure(`${file}, line ${error.line}: ${causeOf(error, text)}.`, {
      details: error.codeblock.trimEnd().split('\n'),
      hint: 'Correct it, then try again.',
    });
  }
}

function causeOf(error: TomlError, text: string): string | undefined {
  const line = text.split('\n')[error.line - 1]?.slice(0, 500) ?? '';
  const slip = SLIPS.find(([looks]) => looks.test(line));
  return slip?.[1] ?? error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
}

/** The line of each table and key. The parser keeps no positions. */
export function indexLines(text: string): (path: PropertyKey[]) => number | undefined {
  const idOf = (path: PropertyKey[]) => folded(path.join('.').replace(/["']/g, ''));
  const lines = new Map<string, number>();
  let table: string[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    const [, header, key] = /^(?:\[+([^\],]+)\]|([^#=]+)=)/.exec(line.trimStart()) ?? [];
    if (header) table = header.split('.');
    const path = [...table, ...(key?.split('.') ?? [])];
    for (const id of path.map((_, end) => idOf(path.slice(0, end + 1))))
      if (!lines.has(id)) lines.set(id, index + 1);
  }
  // What is inside a list or an inline table counts as on the line where that starts.
  return (path) => path.map((_, end) => lines.get(idOf(path.slice(0, end + 1)))).findLast(Boolean);
}
