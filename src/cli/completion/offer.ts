import { type Argument, type Command, Option } from 'commander';
import { type Completion, type Offer, SOURCES } from './sources.ts';

/** What the word under the cursor would be to a command. */
interface Position {
  /** The option or argument that it is a value of. Nothing if the command takes no more. */
  slot: Option | Argument | undefined;
  /** `--flag=`, where the value is joined to its flag. */
  lead: string;
  /** The operands before it. */
  operands: string[];
  mayBeFlag: boolean;
}

function positionOf(command: Command, before: string[], word: string): Position {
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

/** What could stand in place of `word`. `before` holds the words between `ad` and it. */
export async function offerFor(program: Command, [name, ...before]: string[], word: string): Promise<Offer> {
  if (name === undefined && word.startsWith('-')) return flagsOf(program);
  if (name === undefined || (name === 'help' && before.length === 0)) {
    const commands = program.createHelp().visibleCommands(program);
    return commands.map((each) => ({ value: each.name(), about: each.description() }));
  }
  const command = program.commands.find((each) => each.name() === name || each.alias() === name);
  if (!command) return [];
  const position = positionOf(command, before, word);
  if (position.mayBeFlag && (word.startsWith('-') || !position.slot)) return flagsOf(command);
  const offer = await valuesFor(command, position, word.slice(position.lead.length));
  if (typeof offer === 'string') return offer;
  return offer.map((each) => ({ ...each, value: position.lead + each.value }));
}

function flagsOf(command: Command): Completion[] {
  const options = command.createHelp().visibleOptions(command);
  return options.flatMap(({ long, short, description }) =>
    [long, short].flatMap((value) => (value ? { value, about: description } : [])),
  );
}

async function valuesFor(command: Command, { slot, operands }: Position, typed: string): Promise<Offer> {
  if (!slot) return [];
  if (slot.argChoices) return slot.argChoices.map((value) => ({ value }));
  const isOption = slot instanceof Option;
  const placeholder = isOption ? /[<[](\w+)/.exec(slot.flags)?.[1] : slot.name();
  const source =
    SOURCES.get(`${command.name()} ${isOption ? slot.long : placeholder}`) ?? SOURCES.get(placeholder ?? '');
  return source?.({ typed, operands: isOption ? [] : operands }) ?? [];
}
