import { settle, withDemo } from '../../src/demo/demo.ts';
import { until } from '../../src/host/processes.ts';
import { withoutColours } from '../../src/text/columns.ts';
import { tmux, tmuxArguments, tryTmux } from '../../src/tmux/run.ts';

export interface Size {
  columns: number;
  lines: number;
}

const PATIENCE_MS = 30_000;
/** Readiness, cost, the preview and the status line's last count each come in their own time. */
const COMPLETE = /ready.*\$[\s\S]*In its pane[\s\S]*✓1/;

/** The demo with the picker open. tmux cannot capture its own popups and status line, so a second one is the terminal. */
export function captureDemo({ columns, lines }: Size): Promise<string> {
  return withDemo(async (stage) => {
    await settle(stage);
    await stage.require('ad', ['test', 'prices']);
    // A shell's prompt would put a user and a host at the popup's edge.
    await tmux(stage.socket, [['respawn-pane', '-k', '-t', 'demo:shop', 'cat']]);

    const terminal = `${stage.socket}-terminal`;
    const screenShowing = async (wanted: RegExp): Promise<string> => {
      let screen = '';
      const shows = async () => {
        screen = await tmux(terminal, [['capture-pane', '-p', '-e', '-N']]);
        return wanted.test(withoutColours(screen));
      };
      if (await until(shows, PATIENCE_MS, 100)) return screen;
      throw new Error(`The screen never showed ${wanted}:\n${screen}`);
    };
    const client = ['env', '-u', 'TMUX', 'tmux', ...tmuxArguments(stage.socket, [['attach-session']])];
    try {
      await tmux(
        terminal,
        [
          ['-f', '/dev/null', 'start-server'],
          ['set-option', '-g', 'status', 'off'],
          ['new-session', '-d', '-x', String(columns), '-y', String(lines), ...client],
        ],
        { env: { ...stage.env, TMUX: undefined } },
      );
      await screenShowing(/login blocked/);
      await tmux(terminal, [['send-keys', 'C-b', 'a']]);
      return await screenShowing(COMPLETE);
    } finally {
      await tryTmux(terminal, [['kill-server']]);
    }
  });
}
