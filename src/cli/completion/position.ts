import type { Argument, Command, Option } from 'commander';

/** What the word under the cursor would be to a command. */
export interface Position {
  /** The option or argument that it is a value of. Nothing if the command takes no more. */
  slot: Option | Argument | undefined;
  /** `--flag=`, where the value is joined to its flag. */
  lead: string;
  /** The operands before it. */
  operands: string[];
  mayBeFlag: boolean;
}

export function positionOf(command: Command, before: string[], word: string): Position {
  const operands: string[] = [];
  const passesOn = command.registeredArguments[0]?.name() === 'command';
  let awaited: Option | undefined;
  let mayBeFlag = true;
  for (const each of before) {
    if (awaited && takes(awaited, each)) awaited = undefined;
    else if (mayBeFlag && each.startsWith('-') && each !== '-') {
      mayBeFlag = each !== '--';
      awaited = awaitingValue(command, each);
    } else {
      operands.push(each);
      mayBeFlag &&= !passesOn;
    }
  }
  if (awaited && takes(awaited, word)) return { slot: awaited, lead: '', operands, mayBeFlag: false };
  const [lead, flag] = (mayBeFlag && /^(--[^=]+)=/.exec(word)) || [];
  if (lead)
    return { slot: command.options.find(({ long }) => long === flag), lead, operands, mayBeFlag: false };
  const last = command.registeredArguments.at(-1);
  const slot = command.registeredArguments[operands.length] ?? (last?.variadic ? last : undefined);
  return { slot, lead: '', operands, mayBeFlag };
}

function takes(option: Option, word: string): boolean {
  return option.required || !word.startsWith('-');
}

/** In `-da` the last letter waits for a value, and in `-ashell` the first has one. */
function awaitingValue({ options }: Command, word: string): Option | undefined {
  const valued = options.filter(({ required, optional }) => required || optional);
  if (word.startsWith('--')) return valued.find(({ long }) => long === word);
  const letters = [...word.slice(1)].map((letter) => valued.find(({ short }) => short === `-${letter}`));
  return letters.slice(0, -1).some(Boolean) ? undefined : letters.at(-1);
}
