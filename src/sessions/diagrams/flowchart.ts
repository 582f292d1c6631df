import { DECORATION, labelLines, type Sketch } from './statements.ts';

const STATEMENT = /(?:"[^"]*"|\[[^\]\n]*\]|\|[^|\n]*\||[^;\n])+/g;
const ID = /^\w+(?:-\w+)*/;
const SHAPES = ['((( )))', '(( ))', '([ ])', '[( )]', '[[ ]]', '{{ }}', '[ ]', '( )', '{ }', '> ]'];
const ARROW = /^(<?)(-{2,}>|={2,}>|-\.+->|-{3,}|={3,}|-\.+-)(?![ox]\b)\s*(?:\|([^|]*)\|)?/;
const WORDED_ARROW = /^(<?)(?:--|==|-\.)(?![ox]\b)\s*([^-=.>].*?)\s*(-{2,}>|={2,}>|\.+->|-{3,}|={3,}|\.+-)/;

const unquoted = (text: string): string => text.trim().replace(/^"(.*)"$/s, '$1');

/**
 * Reads a flowchart and writes it again with one edge a line, because the renderer drops without a word
 * whatever it cannot read. A statement that is not understood here gives no sketch.
 */
export function sketchFlowchart(lines: string[]): Sketch | undefined {
  const [header = '', ...statements] = (lines.join('\n').match(STATEMENT) ?? []).map((each) => each.trim());
  const nodes = new Map<string, { name: string; label: string; open: string; close: string }>();
  const [groups, targets] = [new Set<string>(), new Set<string>()];
  const labels: string[] = [];
  // Written last, since a node may get its label after its first use.
  const body: (() => string)[] = [];
  let rest = '';

  function take(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(rest);
    if (match) rest = rest.slice(match[0].length).trimStart();
    return match;
  }

  function takeNode(): string | undefined {
    const id = take(ID)?.[0];
    if (!id) return undefined;
    const node = nodes.get(id) ?? { name: `n${nodes.size}`, label: id, open: '[', close: ']' };
    nodes.set(id, node);
    const shape = SHAPES.map((pair) => pair.split(' ')).find(([open = '']) => rest.startsWith(open));
    if (shape) {
      const [open = '', close = ''] = shape;
      const quoted = rest[open.length] === '"' ? rest.indexOf('"', open.length + 1) : open.length;
      const end = rest.indexOf(close, quoted);
      if (end < 0) return undefined;
      Object.assign(node, { open, close, label: unquoted(rest.slice(open.length, end)) });
      rest = rest.slice(end + close.length).trimStart();
    }
    take(/^:::\w+(?:-\w+)*/);
    body.push(() => `${node.name}${node.open}${node.label}${node.close}`);
    return node.name;
  }

  function takeNodes(): string[] | undefined {
    const name = takeNode();
    const others = name && take(/^&/) ? takeNodes() : [];
    return name && others ? [name, ...others] : undefined;
  }

  function takeArrow(): { both: string; line: string; label: string } | undefined {
    const bare = take(ARROW);
    if (bare) return { both: bare[1] ?? '', line: bare[2] ?? '', label: unquoted(bare[3] ?? '') };
    const worded = take(WORDED_ARROW);
    return worded
      ? { both: worded[1] ?? '', line: worded[3] ?? '', label: unquoted(worded[2] ?? '') }
      : undefined;
  }

  function readChain(): boolean {
    let sources = takeNodes();
    while (sources && rest) {
      const arrow = takeArrow();
      const ends = arrow && takeNodes();
      if (!arrow || !ends) return false;
      const { both, line, label } = arrow;
      const pointed = line.endsWith('>');
      const [headed, headless] = line.includes('.')
        ? ['-.->', '-.-']
        : line.includes('=')
          ? ['==>', '===']
          : ['-->', '---'];
      for (const from of sources) {
        for (const to of ends) {
          // A loop is drawn over the borders around it.
          if (from === to) return false;
          body.push(() => `${from} ${both}${pointed ? headed : headless}${label && `|${label}|`} ${to}`);
          labels.push(label);
          if (pointed) targets.add(to);
          if (both) targets.add(from);
        }
      }
      sources = ends;
    }
    return Boolean(sources);
  }

  for (const statement of statements) {
    if (!statement || DECORATION.test(statement) || /^(class|direction)\s+\w/.test(statement)) continue;
    const [, id, title = id] = /^subgraph\s+(.+?)\s*(?:\[(.*)\])?$/.exec(statement) ?? [];
    rest = statement;
    if (id && title) {
      const name = `g${groups.add(id).size}`;
      labels.push(unquoted(title));
      body.push(() => `subgraph ${name} [${unquoted(title)}]`);
    } else if (statement === 'end') body.push(() => 'end');
    else if (!readChain()) return undefined;
  }
  // An edge to a subgraph is drawn to a box that does not exist.
  if (nodes.size === 0 || [...groups].some((id) => nodes.has(id))) return undefined;

  const text = body.map((write) => write()).join('\n');
  const directions = /\b(LR|RL)$/.test(header) ? ['LR', 'TD'] : ['TD', 'LR'];
  return {
    layouts: directions.map((direction) => `graph ${direction}\n${text}`),
    labels: [...labels, ...[...nodes.values()].map(({ label }) => label)].flatMap(labelLines),
    heads: targets.size,
  };
}
