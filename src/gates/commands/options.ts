/**
 * The options of a command that matter to a gate, and all those that take a value, as words such as
 * `force|f`, `message|m=` (takes a value) and `gpg-sign|S?` (takes one only if it is attached).
 */
export type OptionSpec = string;

export interface Parsed {
  has(...names: string[]): boolean;
  values(name: string): string[];
  operands: string[];
  /** The operands after `--`; nothing if there is none. */
  paths: string[] | undefined;
}

interface Known {
  name: string;
  short: string | undefined;
  takes: string | undefined;
}

/** Reads options as git does: clustered, abbreviated, negated, and anywhere among the operands. */
export function parseOptions(args: string[], spec: OptionSpec): Parsed {
  const known = `${spec} help|h`.split(/\s+/).flatMap((word): Known[] => {
    const [, name, short, takes] = /^([\w-]+)(?:\|(\w))?([=?])?$/.exec(word) ?? [];
    return name ? [{ name, short, takes }] : [];
  });
  const given = new Map<string, string[]>();
  const operands: string[] = [];
  let paths: string[] | undefined;
  const queue = args.toReversed();
  const note = ({ name, takes }: Known, attached: string | undefined) => {
    const value = attached ?? (takes === '=' ? queue.pop() : undefined);
    given.set(name, [...(given.get(name) ?? []), ...(value === undefined ? [] : [value])]);
  };

  for (let arg = queue.pop(); arg !== undefined; arg = queue.pop()) {
    if (arg === '--') paths = queue.splice(0).reverse();
    else if (arg.startsWith('--')) {
      const [, typed = '', attached] = /^--([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
      const option = longOption(known, typed);
      if (option) note(option, attached);
      else
        given.delete(longOption(known, typed.startsWith('no-') ? typed.slice(3) : `no-${typed}`)?.name ?? '');
    } else if (/^-./s.test(arg)) {
      for (let index = 1; index < arg.length; index++) {
        const option = known.find(({ short }) => short === arg[index]);
        if (option) note(option, (option.takes && arg.slice(index + 1)) || undefined);
        if (option?.takes) break;
      }
    } else operands.push(arg);
  }
  return {
    has: (...names) => names.some((name) => given.has(name)),
    values: (name) => given.get(name) ?? [],
    operands,
    paths,
  };
}

function longOption(known: Known[], typed: string): Known | undefined {
  const starting = known.filter(({ name }) => typed !== '' && name.startsWith(typed));
  return starting.find(({ name }) => name === typed) ?? (starting.length === 1 ? starting[0] : undefined);
}
