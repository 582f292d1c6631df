import type { HereDoc, ParsedScript, Word, WordPart } from 'unbash';
import { caller } from '../../host/caller.ts';
import { type Scope, UNKNOWN } from './call.ts';

/** Follows the commands inside a node, and gives what they print. */
export interface Expander {
  substitute(script: ParsedScript | undefined, scope: Scope): string;
  visitInside(part: WordPart, scope: Scope): void;
}

/** What the parser gets in place of each unknown part of a script: a variable that nothing sets. */
export const UNSET = '${__unknown}';

/** Marks where an unquoted expansion splits a word. */
const SPLIT = '\x01';
const BRACE_LIMIT = 64;
/** Doubling a variable a few dozen times must not fill the memory. */
const VALUE_LIMIT = 1024 * 1024;

/** The arguments that a word becomes. Globs stay as they are. */
export function expandWord(word: Word, scope: Scope, expander: Expander): string[] {
  if (word.text === '"$@"') return scope.positional;
  let results = [''];
  for (const part of partsOf(word, scope)) {
    const choices =
      part.type === 'BraceExpansion' ? braceChoices(part.text) : [expandPart(part, scope, expander, false)];
    results = results.flatMap((start) => choices.map((choice) => start + choice));
    if (results.length > BRACE_LIMIT) results = [UNKNOWN];
  }
  const quoted = /["']/.test(word.text);
  return results.flatMap((result) =>
    result ? bounded(result).split(SPLIT).filter(Boolean) : quoted ? [''] : [],
  );
}

/** A word where the shell does not split it, as on the right of an assignment. */
export function expandValue(word: Word, scope: Scope, expander: Expander): string {
  return bounded(
    partsOf(word, scope)
      .map((part) => expandPart(part, scope, expander, true))
      .join(''),
  );
}

export function expandHereDoc({ body, operator }: HereDoc, scope: Scope, expander: Expander): string {
  const text = body.parts?.map((part) => expandPart(part, scope, expander, true)).join('') ?? body.text;
  return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
}

function bounded(text: string): string {
  return text.length > VALUE_LIMIT ? UNKNOWN : text;
}

function partsOf(word: Word, scope: Scope): readonly WordPart[] {
  const { pos, end, text } = word;
  const [first, ...rest] = word.parts ?? [{ type: 'Literal' as const, pos, end, text, value: word.value }];
  if (first?.type !== 'Literal' || !word.text.startsWith('~')) return first ? [first, ...rest] : [];
  const value = first.value.replace(/^~[^/]*/, (tilde) =>
    tilde === '~' ? variable('HOME', scope) : `/${UNKNOWN}`,
  );
  return [{ ...first, value }, ...rest];
}

function expandPart(part: WordPart, scope: Scope, expander: Expander, quoted: boolean): string {
  const split = (text: string) => (quoted ? text : text.replace(/[ \t\n]+/g, SPLIT));
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value.replaceAll(UNSET, UNKNOWN);
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.map((inner) => expandPart(inner, scope, expander, true)).join('');
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      return part.text;
    case 'SimpleExpansion':
      return split(variable(part.text.slice(1), scope));
    case 'CommandExpansion':
      return split(expander.substitute(part.script, scope).replace(/\n+$/, ''));
    case 'ParameterExpansion': {
      const { parameter, prefix, index, operation } = part;
      const value = prefix || index ? UNKNOWN : variable(parameter, scope);
      if (!operation) return split(value);
      if (operation.type !== 'Default' || operation.operator.endsWith('+')) break;
      const fallback = expandValue(operation.operand, scope, expander);
      if (operation.operator.endsWith('?') || (value && value !== UNKNOWN)) return split(value);
      // The agent's shell has much the same environment as its hook.
      return split(scope.variables.get(parameter) === UNKNOWN ? UNKNOWN : fallback);
    }
  }
  expander.visitInside(part, scope);
  return UNKNOWN;
}

function variable(name: string, { variables, directory, positional }: Scope): string {
  if (name === 'PWD') return directory ?? UNKNOWN;
  if (name === '@' || name === '*') return positional.join(' ');
  if (/^[1-9]$/.test(name)) return positional[Number(name) - 1] ?? UNKNOWN;
  return variables.get(name) ?? caller().env[name] ?? UNKNOWN;
}

function braceChoices(text: string): string[] {
  return /^\{[^{}$`"'\\]*,[^{}$`"'\\]*\}$/.test(text) ? text.slice(1, -1).split(',') : [UNKNOWN];
}
