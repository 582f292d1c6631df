import { LineEditor } from '../line-editor.ts';
import type { Key, Mouse } from '../terminal.ts';
import type { Actions } from './actions.ts';
import type { Loader } from './loader.ts';
import { toChange, toComment, toFile, toMatch, toNextScope, toTurn } from './moves.ts';
import type { Box, Prompt, View } from './view.ts';

/** All that a key can reach. */
export interface Controls {
  view: View;
  loader: Loader;
  actions: Actions;
  edit(): Promise<void>;
  editText(editor: LineEditor): Promise<void>;
  nextTask(): Promise<void>;
  close(): void;
}

const WHEEL_ROWS = 3;
const FAR = Number.MAX_SAFE_INTEGER;

/** By each key's name or what it types; `^` is Ctrl. */
function bindings({ view, loader, actions, edit, nextTask, close }: Controls): Record<string, () => unknown> {
  const next = (direction: number) => (view.query ? toMatch : toChange)(view, loader, direction);
  const relayOut = (change: Partial<View>) => Object.assign(view, change).layOut();
  const shared = {
    'right l ]': () => toFile(view, loader, view.index + 1),
    'left h [': () => toFile(view, loader, view.index - 1),
    r: () => actions.markFile(),
    U: () => actions.setMark(false),
    R: () => actions.markAll(),
    t: () => toNextScope(view, loader),
    '< ,': () => toTurn(view, loader, -1),
    '> .': () => toTurn(view, loader, 1),
    s: () => actions.send(),
    m: () => actions.land(),
    e: edit,
    tab: nextTask,
    '^l': async () => loader.take((await loader.lookForNews()) ?? view.review),
    '?': () => relayOut({ panel: 'help' }),
    q: close,
  };
  if (view.panel === 'files') {
    const by = (files: number) => () => toFile(view, loader, view.index + files);
    const { height } = view.boxes.list;
    return {
      ...shared,
      ...{ 'down j': by(1), 'up k': by(-1), 'pagedown space': by(height), 'pageup b': by(-height) },
      ...{ 'end G': by(FAR), 'home g': by(-FAR), 'return escape f': () => relayOut({ panel: 'diff' }) },
    };
  }
  const isAtEnd = view.top + view.height >= view.rows.length;
  return {
    ...shared,
    'down j ^n': () => view.step(1),
    'up k ^p': () => view.step(-1),
    space: () => (isAtEnd ? toFile(view, loader, view.index + 1) : view.scroll(view.height - 1)),
    'pagedown ^f': () => view.scroll(view.height - 1),
    'pageup b ^b': () => view.scroll(1 - view.height),
    '^d': () => view.scroll(view.height >> 1),
    '^u': () => view.scroll(-(view.height >> 1)),
    'home g': () => view.moveTo(0),
    'end G': () => view.moveTo(FAR),
    n: () => next(1),
    N: () => next(-1),
    '/': () => search(view, loader),
    f: () => relayOut({ panel: 'files' }),
    '|': () => relayOut({ wantsSplit: !view.shape.isSplit }),
    return: () => (view.item?.kind === 'fold' ? view.unfold(view.item.lines) : actions.comment()),
    'v V': () => Object.assign(view, { anchor: view.anchor === undefined ? view.cursor : undefined }),
    c: () => actions.comment(),
    C: () => toComment(view, loader),
    x: () => actions.drop(),
    u: () => actions.undrop(),
    escape: () =>
      view.anchor === undefined && !view.query
        ? close()
        : Object.assign(view, { anchor: undefined, query: '' }),
  };
}

function search(view: View, loader: Loader): void {
  const done = (query: string) =>
    Object.assign(view, { query }).query && toMatch(view, loader, 1, { fromHere: true });
  view.prompt = { kind: 'text', label: '/', editor: new LineEditor(), done };
}

export async function onKey(controls: Controls, key: Key): Promise<unknown> {
  const { view } = controls;
  if (view.prompt) return answer(controls, view.prompt, key);
  if (key.ctrl && key.name === 'c') return controls.close();
  if (view.panel === 'help') return Object.assign(view, { panel: 'diff' });
  // Pasted text must never be taken for a run of commands.
  const pressed = key.ctrl
    ? `^${key.name}`
    : key.name === 'paste' || key.name.length > 1
      ? key.name
      : key.text;
  return Object.entries(bindings(controls)).find(([keys]) => keys.split(' ').includes(pressed))?.[1]();
}

function answer({ view, editText }: Controls, prompt: Prompt, key: Key): unknown {
  const { name, ctrl, meta } = key;
  view.prompt = undefined;
  if (prompt.kind === 'confirm') return name === 'y' && prompt.done();
  const { editor, hasLines } = prompt;
  if (name === 'escape' || (ctrl && name === 'c')) return prompt.cancelled?.(editor.text);
  if (hasLines ? name === 'return' && !meta : name === 'return' || name === 'enter')
    return prompt.done(editor.text);
  view.prompt = prompt;
  return hasLines && ctrl && name === 'g' ? editText(editor) : editor.press(key, { hasLines });
}

export async function onMouse({ view, loader }: Controls, { action, column, line }: Mouse): Promise<void> {
  if (view.prompt || view.panel === 'help') return;
  const { list, diff } = view.boxes;
  const isIn = ({ left, top, width, height }: Box) =>
    column >= left && column < left + width && line >= top && line < top + height;
  if (action === 'up' || action === 'down') {
    const direction = action === 'up' ? -1 : 1;
    return isIn(list)
      ? toFile(view, loader, view.index + direction)
      : view.scroll(direction * WHEEL_ROWS, false);
  }
  const [file, row] = [view.firstListed + line - list.top, view.top + line - diff.top - 1];
  if (action === 'drag') {
    if (view.panel === 'diff' && column >= diff.left && row !== view.cursor) {
      view.anchor ??= view.cursor;
      view.moveTo(row, 0);
    }
  } else if (isIn(list) && view.entries[file]) {
    view.panel = 'diff';
    await loader.open(file);
  } else if (isIn(diff) && line > diff.top && view.rows[row]) {
    view.anchor = undefined;
    view.moveTo(row, 0);
    if (view.item?.kind === 'fold') view.unfold(view.item.lines);
  }
}
