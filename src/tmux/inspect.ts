import { type Socket, tmux } from './run.ts';

export interface StatusSide {
  name: 'status-left' | 'status-right';
  /** Expanded, and before it is cut to its length. */
  text: string;
  length: number;
}

/** The status line of the session that the user is in, or was in last. */
export interface StatusLine {
  isOn: boolean;
  segment: string;
  /** All of its lines as tmux would draw them, with their styles. */
  drawn: string;
  sides: StatusSide[];
}

/** The user's own formats may hold any character. */
const FIELD = '<ad-field>';
const SIDES = ['status-left', 'status-right'] as const;
const LINES = [0, 1, 2, 3, 4];

/** Of the program on PATH. A server that was started before an upgrade may be older. */
export function tmuxVersion(): Promise<string> {
  return tmux(undefined, [['-V']]);
}

export async function readStatusLine(socket: Socket): Promise<StatusLine> {
  const formats = [
    ...['#{status}', '#{@ad_status}'],
    ...SIDES.flatMap((side) => [`#{T:${side}}`, `#{${side}-length}`]),
    ...LINES.map((line) => `#{T:status-format[${line}]}`),
  ];
  const answer = await tmux(socket, [['display-message', '-p', formats.join(FIELD)]]);
  const [status, segment = '', ...rest] = answer.split(FIELD);
  return {
    isOn: status !== 'off',
    segment,
    drawn: rest
      .slice(SIDES.length * 2)
      .slice(0, Number(status) || 1)
      .join('\n'),
    sides: SIDES.map((name, at) => ({ name, text: rest[at * 2] ?? '', length: Number(rest[at * 2 + 1]) })),
  };
}

export function withoutStyles(text: string): string {
  return text.replace(/#\[[^\]]*\]/g, '');
}

export function globalHooks(socket: Socket): Promise<string> {
  return tmux(socket, [['show-hooks', '-g']]);
}
