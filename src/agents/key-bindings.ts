import { Failure } from '../errors.ts';

/** The keys that tmux knows by name, and the code of each that also has one. */
const NAMED: Record<string, [name: string, code?: number]> = {
  enter: ['Enter', 13],
  return: ['Enter', 13],
  esc: ['Escape', 27],
  escape: ['Escape', 27],
  tab: ['Tab', 9],
  space: ['Space', 32],
  backspace: ['BSpace', 127],
  delete: ['DC'],
  insert: ['IC'],
  ...Object.fromEntries(
    ['Up', 'Down', 'Left', 'Right', 'Home', 'End', 'PageUp', 'PageDown'].map((name) => [
      name.toLowerCase(),
      [name],
    ]),
  ),
};

const MODIFIERS = [
  { names: /^shift$/, prefix: 'S-', bit: 1 },
  { names: /^(alt|opt|option|meta)$/, prefix: 'M-', bit: 2 },
  { names: /^(ctrl|control)$/, prefix: 'C-', bit: 4 },
  { names: /^(cmd|command|super|win)$/, prefix: '', bit: 8 },
];

/** What to press for a binding as agents' settings spell it: `ctrl+enter`, `alt-s`, `f9` or `ctrl+x enter`. */
export function keysFor(binding: string): string[] | undefined {
  const keys = binding.trim().toLowerCase().split(/\s+/).map(keyFor);
  return keys.every((key) => key !== undefined) ? keys : undefined;
}

/** The first of an action's bindings that can be pressed. */
export function firstKeys(bindings: string[]): string[] | undefined {
  return bindings.map(keysFor).find(Boolean);
}

/** Takes keys, or the reason why an action has none. */
export function pressable(keys: string[] | string): string[] {
  if (typeof keys === 'string') throw new Failure(keys);
  return keys;
}

function keyFor(stroke: string): string | undefined {
  const words = stroke.replace(/page-(up|down)$/, 'page$1').split(/[+-](?=.)/);
  const key = words.pop() ?? '';
  const held = MODIFIERS.filter(({ names }) => words.some((word) => names.test(word)));
  const [name, code] = describe(key);
  if (!name || held.length < words.length) return undefined;
  if (held.length === 0) return name;
  // A plain terminal has no Ctrl-Enter, so tmux would send Enter. The agents all read the kitty protocol's form.
  if (code) return `\x1b[${code};${held.reduce((sum, { bit }) => sum + bit, 1)}u`;
  return held.every(({ prefix }) => prefix) ? held.map(({ prefix }) => prefix).join('') + name : undefined;
}

function describe(key: string): [name?: string, code?: number] {
  if (Object.hasOwn(NAMED, key)) return NAMED[key] ?? [];
  if (/^f([1-9]|1[0-2])$/.test(key)) return [key.toUpperCase()];
  return key.length === 1 ? [key, key.charCodeAt(0)] : [];
}
