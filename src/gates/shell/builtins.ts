import { homeFolder } from '../../host/caller.ts';
import { type Call, isKnown, itemsOf, pathFrom, type Scope, UNKNOWN } from './call.ts';

/** Applies what a builtin does to the shell that runs it. */
export function applyBuiltin({ program, args, stdin }: Call, scope: Scope): void {
  const operands = args.filter((arg) => !/^-./.test(arg));
  const moveTo = (directory: string | undefined) => {
    scope.variables.set('OLDPWD', scope.directory ?? UNKNOWN);
    scope.directory = directory;
  };
  switch (program) {
    case 'cd': {
      const [target = homeFolder()] = operands;
      moveTo(pathFrom(scope.directory, target === '-' ? scope.variables.get('OLDPWD') : target));
      break;
    }
    case 'pushd':
      scope.stack.push(scope.directory);
      moveTo(pathFrom(scope.directory, operands[0]));
      break;
    case 'popd':
      moveTo(scope.stack.pop());
      break;
    case 'unset':
      for (const name of operands) scope.variables.set(name, '');
      break;
    case 'read': {
      const item = itemsOf(stdin).find((each) => !isKnown(each)) ?? UNKNOWN;
      for (const name of operands) scope.variables.set(name, item);
      break;
    }
    case 'shift':
      scope.positional = scope.positional.slice(1);
      break;
    case 'export':
    case 'declare':
    case 'local':
    case 'readonly':
      for (const operand of operands) {
        const [, name, value] = /^(\w+)=(.*)$/s.exec(operand) ?? [];
        if (name) scope.variables.set(name, value ?? '');
      }
  }
}
