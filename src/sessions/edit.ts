import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { Failure } from '../errors.ts';
import { caller, currentDirectory, INTERRUPTS } from '../host/caller.ts';
import { readText } from '../host/files.ts';
import { until } from '../host/processes.ts';
import { findProgram } from '../host/programs.ts';
import { decodeUserText } from '../text/decode.ts';
import { showPane } from '../tmux/focus.ts';
import { currentPane, currentServer } from '../tmux/here.ts';
import { loadServer } from '../tmux/panes.ts';
import { closePane, openWindow } from '../tmux/windows.ts';

const POLL_MS = 150;

/** A shell command, as `$EDITOR` is. Skips a variable that names `ad edit` itself. */
function editorCommand(): string {
  const { AD_EDITOR, VISUAL, EDITOR } = caller().env;
  const named = [AD_EDITOR, VISUAL, EDITOR].find(
    (command) => command && !/(^|\/)ad['"]? +edit\b/.test(command),
  );
  const command = named ?? ['nano', 'vim', 'vi'].find(findProgram);
  if (command) return command;
  throw new Failure('No editor was found.', { hint: 'Name one in AD_EDITOR.' });
}

/** Editors differ in how they are told of a line, and one that is unknown might take it for a file. */
function atLine(editor: string, file: string, line: number): string[] {
  const isOneOf = (names: string) => new RegExp(`(^|[/ ])(${names})(['"]|\\s|$)`).test(editor);
  if (isOneOf('[gmn]?vim?|nano|pico|emacs|emacsclient|micro|kak|joe|mg')) return [`+${line}`, file];
  if (isOneOf('code|codium|cursor')) return ['--goto', `${file}:${line}`];
  return [isOneOf('hx|helix|subl|zed') ? `${file}:${line}` : file];
}

async function runEditor(operands: string[]): Promise<number> {
  const args = ['-c', `${editorCommand()} "$@"`, 'sh', ...operands];
  return (await execa('/bin/sh', args, { stdio: 'inherit', reject: false })).exitCode ?? 1;
}

/** Opens a file, by its absolute path, on this terminal. Returns the editor's exit code. */
export function editInPlace(file: string, line: number): Promise<number> {
  return runEditor(atLine(editorCommand(), file, line));
}

/** Lets the user go on with some text in their editor, on this terminal. If that fails, the text is as it was. */
export async function editText(text: string): Promise<string> {
  const scratch = mkdtempSync(join(tmpdir(), 'ad-edit-'));
  const file = join(scratch, 'message.md');
  try {
    writeFileSync(file, text);
    const code = await runEditor([file]);
    if (code !== 0) throw new Failure(`The editor ended with code ${code}.`);
    return decodeUserText(readFileSync(file), 'The text').trimEnd();
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Opens the editor in a window of its own, and returns its exit code. Outside tmux it runs in place. */
export async function edit(files: string[]): Promise<number> {
  const operands = files.map((file) => (file.startsWith('-') ? `./${file}` : file));
  const line = `${editorCommand()} "$@"`;
  if (!currentServer()) return runEditor(operands);
  const scratch = mkdtempSync(join(tmpdir(), 'ad-edit-'));
  const codeFile = join(scratch, 'code');
  let abandoned = false;
  for (const name of INTERRUPTS) process.once(name, () => (abandoned = true));
  try {
    const command = ['/bin/sh', '-c', `trap : INT; (${line}\n); echo $? >"$0"`, codeFile, ...operands];
    const name = `edit ${basename(files[0] ?? '')}`.trim();
    const { socket, pane } = await openWindow({
      name,
      directory: currentDirectory(),
      command,
      sessionName: 'edit',
    });
    await showPane(socket, pane).catch(() => {});
    const isOver = async () => abandoned || (await loadServer(socket))?.panes.get(pane)?.dead !== false;
    await until(isOver, Number.POSITIVE_INFINITY, POLL_MS);
    // An editor that is still open may hold unsaved text.
    if (abandoned) return 1;
    await closePane(socket, pane);
    const caller = currentPane();
    if (caller) await showPane(socket, caller);
    return Number(readText(codeFile) ?? 1);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
