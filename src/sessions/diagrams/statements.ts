/** A diagram in the part of Mermaid that the renderer reads, with what its drawing must show. */
export interface Sketch {
  /** The preferred layout, then any that may be narrower. */
  layouts: string[];
  labels: string[];
  /** The least number of arrowheads. */
  heads: number;
}

/** Statements that change only colours, links or what a screen reader says. */
export const DECORATION = /^(?:(?:classDef|style|linkStyle|click)\s|acc(?:Title|Descr):)/;

export function labelLines(label: string): string[] {
  return label.split(/<br\s*\/?>/i).map((line) => line.trim());
}

/** For each kind, the statements that the renderer reads. Every group is text that it must draw. */
const GRAMMARS = new Map([
  [
    'sequence',
    [
      /^(?:participant|actor) +(?:\w+ +as +(.+)|(\w+))$/,
      /^\w+ *--?(?:>>|>|\))[+-]? *\w+ *: *(.+)$/,
      /^note +(?:left of|right of|over) +[\w, ]+: *(.+)$/i,
      /^(?:loop|alt|else|opt|par|and|critical|break)(?: +(.+))?$/,
      /^(?:end|(?:de)?activate +\w+)$/,
    ],
  ],
  [
    'state',
    [
      /^(?:\w+|\[\*\]) *--> *(?:\w+|\[\*\])(?: *: *(.+))?$/,
      /^state +"(.+)" +as +\w+$/,
      /^direction (?:LR|TB)$/,
    ],
  ],
  [
    'er',
    [
      /^([\w-]+) +[|}][|o](?:--|\.\.)[|o][|{] +([\w-]+) *: *"?([^"]*)"?$/,
      /^([\w-]+) *\{$/,
      /^([\w()]+) +(\w+)(?: +(PK|FK|UK))?$/,
      /^\}$/,
    ],
  ],
  [
    'class',
    [
      /^(\w+) +(?:<\|--|--\|>|<\|\.\.|\.\.\|>|\*--|o--|-->|\.\.>) +(\w+)(?: *: *(.+))?$/,
      /^class +(\w+) *\{?$/,
      /^[-+#~]?(\w+)(?:\(\))?(?::? +(\w+))?$/,
      /^\}$/,
    ],
  ],
]);

/** A sketch of a diagram with one statement a line, if the renderer reads every one of them. */
export function sketchStatements(kind: string, [header = '', ...all]: string[]): Sketch | undefined {
  const grammar = GRAMMARS.get(kind);
  if (!grammar) return undefined;
  const lines = all.filter((line) => !DECORATION.test(line) && !/^(autonumber$|title\s)/.test(line));
  const labels: string[] = [];
  const targets = new Set<string>();
  for (const [index, line] of lines.entries()) {
    const match = grammar.map((pattern) => pattern.exec(line)).find(Boolean);
    if (!match) return undefined;
    // A note beside a block's edge is drawn on the wrong side of that edge.
    if (
      /^note /i.test(line) &&
      /^(end|loop|alt|else|opt|par|and|critical|break)\b/.test(lines[index - 1] ?? '')
    )
      return undefined;
    labels.push(...match.slice(1).filter(Boolean).flatMap(labelLines));
    const [, from, to] = (kind === 'state' && /^(\S+?) *--> *([^\s:]+)/.exec(line)) || [];
    if (to && from === to) return undefined;
    if (to) targets.add(to);
  }
  return lines.length > 0
    ? { layouts: [[header, ...lines].join('\n')], labels, heads: targets.size }
    : undefined;
}
