import type { Command } from 'commander';

/** Parts a command's own operands from those after `--`, which commander runs together. */
export function splitOperands(command: Command): { own: string[]; passed: string[] } {
  const typed = process.argv.slice(3);
  const takesValue = (word: string | undefined) =>
    command.options.some((option) => option.required && (option.long === word || option.short === word));
  const dashes = typed.findIndex((word, index) => word === '--' && !takesValue(typed[index - 1]));
  const passed = dashes < 0 ? [] : typed.slice(dashes + 1);
  return { own: command.args.slice(0, command.args.length - passed.length), passed };
}
