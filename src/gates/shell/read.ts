import {
  type AndOr,
  type Assignment,
  type Command,
  type For,
  forEachChild,
  type If,
  type ParsedScript,
  parse,
  type Redirection,
  type SyntaxNode,
} from 'unbash';
import { applyBuiltin } from './builtins.ts';
import { type Call, fork, pathFrom, type Scope, UNKNOWN } from './call.ts';
import { outputOf } from './output.ts';
import { type Expander, expandHereDoc, expandValue, expandWord, UNSET } from './words.ts';
import { scriptOfShell, unwrap, withWords } from './wrappers.ts';

interface ParsedCommand {
  /** In the order in which they would run, taking every branch. */
  calls: Call[];
  /** Why some of the command could not be followed. */
  faults: string[];
}

const DEPTH_LIMIT = 200;
const STEP_LIMIT = 200_000;

/** The programs that a shell command would run, and where. Runs nothing. */
export function readCommand(text: string, directory: string | undefined): ParsedCommand {
  const reader = new Reader();
  reader.visit(parse(text), { directory, stack: [], variables: new Map(), positional: [] });
  return { calls: reader.calls, faults: [...reader.faults] };
}

/** Each visit takes the node's input and returns its output, as far as they are known. */
class Reader implements Expander {
  readonly calls: Call[] = [];
  readonly faults = new Set<string>();
  private readonly functions = new Map<string, SyntaxNode>();
  private written = new Map<string, string>();
  private depth = 0;
  private steps = 0;

  substitute(script: ParsedScript | undefined, scope: Scope): string {
    return script ? this.visit(script, fork(scope)) : UNKNOWN;
  }

  visitInside(node: SyntaxNode, scope: Scope): void {
    forEachChild(node, (child) => void this.visit(child, scope));
  }

  visit(node: SyntaxNode, scope: Scope, stdin?: string): string {
    return this.nested(() => this.follow(node, scope, stdin));
  }

  private nested(step: () => string): string {
    if (this.depth >= DEPTH_LIMIT || this.steps++ >= STEP_LIMIT) {
      this.faults.add('it is too involved to follow');
      return UNKNOWN;
    }
    this.depth++;
    const output = step();
    this.depth--;
    return output;
  }

  private follow(node: SyntaxNode, scope: Scope, stdin: string | undefined): string {
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        if ('errors' in node) for (const { message } of node.errors ?? []) this.faults.add(message);
        return node.commands.map((statement) => this.visit(statement, scope, stdin)).join('');
      case 'Statement':
        return this.visit(node.command, node.background ? fork(scope) : scope, stdin);
      case 'Subshell':
        return this.visit(node.body, fork(scope), stdin);
      case 'BraceGroup':
        return this.visit(node.body, scope, stdin);
      case 'Redirected':
        return this.redirected(node.redirects, scope, stdin, (input) =>
          this.visit(node.command, scope, input),
        );
      case 'Pipeline': {
        const scopeOf = () => (node.commands.length > 1 ? fork(scope) : scope);
        return node.commands.reduce((input, stage) => this.visit(stage, scopeOf(), input), stdin) ?? UNKNOWN;
      }
      case 'AndOr':
        return this.andOr(node, scope, stdin);
      case 'If':
        return this.conditional(node, scope);
      case 'For':
        return this.loop(node, scope);
      case 'While':
        this.visit(node.clause, scope, stdin);
        this.visit(node.body, scope);
        return UNKNOWN;
      case 'Function':
        this.functions.set(node.name.value, node.body);
        return '';
      case 'Command':
        return this.redirected(node.redirects, scope, stdin, (input) => this.command(node, scope, input));
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        return this.substitute(node.script, scope);
      default:
        this.visitInside(node, scope);
        return UNKNOWN;
    }
  }

  private andOr({ commands, operators }: AndOr, scope: Scope, stdin: string | undefined): string {
    let before = scope.directory;
    const outputs = commands.map((command, index) => {
      // In `cd a || …`, what follows runs only if the `cd` did not happen.
      const isFallback = operators[index - 1] === '||' && before !== scope.directory;
      const own = isFallback ? { ...fork(scope), directory: before } : scope;
      before = scope.directory;
      return this.visit(command, own, stdin);
    });
    return operators.includes('||') ? UNKNOWN : outputs.join('');
  }

  private conditional(node: If, scope: Scope): string {
    const outcomes = [node, ...node.elif].map(({ clause, then }) => {
      this.visit(clause, scope);
      const branch = fork(scope);
      this.visit(then, branch);
      return branch;
    });
    if (node.else) this.visit(node.else, scope);
    for (const { directory, variables } of outcomes) {
      if (directory !== scope.directory) scope.directory = undefined;
      for (const [name, value] of variables) {
        if (scope.variables.get(name) !== value)
          scope.variables.set(name, scope.variables.has(name) ? UNKNOWN : value);
      }
    }
    return UNKNOWN;
  }

  private loop({ name, wordlist, body }: For, scope: Scope): string {
    for (const value of wordlist?.flatMap((word) => expandWord(word, scope, this)) ?? [UNKNOWN]) {
      scope.variables.set(name.value, value);
      this.visit(body, scope);
    }
    return UNKNOWN;
  }

  private redirected(
    redirects: readonly Redirection[],
    scope: Scope,
    stdin: string | undefined,
    run: (input?: string) => string,
  ): string {
    let input = stdin;
    let file: { path: string | undefined; appends: boolean } | undefined;
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        input = expandHereDoc(redirect, scope, this);
        continue;
      }
      const target = redirect.target ? expandValue(redirect.target, scope, this) : UNKNOWN;
      const path = pathFrom(scope.directory, target);
      if (redirect.type === 'HereString') input = `${target}\n`;
      else if (redirect.operator === '<') input = this.written.get(path ?? '');
      else if (!redirect.descriptor && !redirect.operator.endsWith('&'))
        file = { path, appends: redirect.operator.endsWith('>>') };
    }
    const output = run(input);
    if (!file) return output;
    if (file.path) {
      const start = file.appends ? (this.written.get(file.path) ?? UNKNOWN) : '';
      this.written = new Map(this.written).set(file.path, start + output);
    }
    return '';
  }

  private command({ name, prefix, args }: Command, scope: Scope, stdin: string | undefined): string {
    const words = [...(name ? [name] : []), ...args].flatMap((arg) =>
      arg.type === 'Word' ? expandWord(arg, scope, this) : `${arg.name}=${this.assigned(arg, scope)}`,
    );
    const own = name ? fork(scope) : scope;
    for (const each of prefix)
      if (each.type === 'Assignment') own.variables.set(each.name, this.assigned(each, own));
    const blank = {
      program: '',
      args: [],
      directory: scope.directory,
      env: own.variables,
      stdin,
      written: this.written,
    };
    return name ? this.call(withWords(blank, words), scope) : '';
  }

  private assigned({ value, append, index }: Assignment, scope: Scope): string {
    if (value.type === 'Word' && !append && !index) return expandValue(value, scope, this);
    this.visit(value, scope);
    return UNKNOWN;
  }

  private call(call: Call, scope: Scope, { seesFunctions = true } = {}): string {
    const body = seesFunctions && this.functions.get(call.program);
    if (body) {
      const { positional } = scope;
      scope.positional = call.args;
      const output = this.visit(body, scope, call.stdin);
      scope.positional = positional;
      return output;
    }
    const wrapped = unwrap(call);
    if (wrapped)
      return wrapped
        .map((inner) => this.nested(() => this.call(inner, scope, { seesFunctions: false })))
        .join('');
    if (call.program === 'eval') return this.script(call.args.join(' '), scope);
    if (call.program === 'trap') return this.script(call.args[0] ?? '', fork(scope));
    const shell = scriptOfShell(call);
    if (shell) {
      const { directory, env } = call;
      return this.script(shell.text, {
        directory,
        stack: [],
        variables: new Map(env),
        positional: shell.positional,
      });
    }
    applyBuiltin(call, scope);
    this.calls.push(call);
    return outputOf(call);
  }

  private script(text: string, scope: Scope): string {
    return this.visit(parse(text.replaceAll(UNKNOWN, UNSET)), scope);
  }
}
