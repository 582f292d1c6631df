import { type Command, Option } from 'commander';
import { type Position, positionOf } from './position.ts';
import { type Completion, type Offer, SOURCES } from './sources.ts';

/** What could stand in place of `word`. `before` holds the words between `ad` and it. */
export async function offerFor(program: Command, [name, ...before]: string[], word: string): Promise<Offer> {
  if (name === undefined && word.startsWith('-')) return flagsOf(program);
  if (name === undefined || (name === 'help' && before.length === 0)) {
    const commands = program.createHelp().visibleCommands(program);
    return commands.map((each) => ({ value: each.name(), about: each.description() }));
  }
  const command = program.commands.find((each) => each.name() === name);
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
