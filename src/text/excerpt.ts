import { plain } from './plain.ts';

const HEIGHT = 50;
const WIDTH = 240;
/** How many failures are shown with their details, and the lines that they share. */
const DETAILED = 3;
const DETAIL_LINES = 30;

type Kind = 'other' | 'start' | 'summary' | 'listed' | 'crash' | 'failure';
/** A marked line and the lines up to the next mark, as indexes. */
type Block = { kind: Kind; name: string | undefined; head: number; body: number[] };
/** `before` holds what a failure printed ahead of its heading. */
type Failure = { first: Block; last: Block; before: number[] };

/** The first match counts. A group captures the name that ties together the mentions of one test. */
const MARKS: [Kind, RegExp][] = [
  ['summary', /^[#ℹ] (?:tests|pass|fail|cancelled) \d|^ *(?:Tests?(?: Files| Suites)?|Errors):? +\d/],
  ['summary', /^ *\d+ (?:passing|failing)|^(?:=+ )?\d+ (?:failed|passed|error)|^Ran \d+ test|^FAILED \(/],
  ['summary', /^test result: F|^FAIL(?:\t|$)|^Found \d+ error|^error: (?:could not compile|test failed)/],
  // These end a failure's details, and keep what a harmless test is called or prints out of them.
  ['other', /^ *(?:[✔✓√○↓﹣▶⚠] |ok \d|--- (?:PASS|SKIP): )|^ok +\t|^ ?PASS\b|\.\.\. (?:ok|ignored)$/],
  ['other', /^ *(?:not ok|✖) .* # (?:TODO|SKIP)\b|^\S+::.* (?:PASSED|SKIPPED|XFAIL)\b/],
  ['other', /^warning: |^ *● Console$|^ +console\.\w+$|^std(?:out|err) \| /],
  ['other', /^✖ (?:failing tests:|\d+ problem)|^failures:$|^=+ [\w ]+ =+$|^⎯+ Failed /],
  ['start', /^=== (?:RUN|CONT|NAME) +(\S+)/],
  ['listed', /^ *[×✕] |\.\.\. (?:FAIL|FAILED|ERROR)$|^\S+::.* (?:FAILED|ERROR)\b|^(?:FAILED|ERROR) \S+\.py/],
  // node:test blames a whole file only after it has passed on what the file printed.
  ['crash', /^(?:not ok \d+ -|✖) (\S+\.[cm]?[jt]sx?)$/],
  ['failure', /^ *not ok \d|^ *● Test suite failed|^ ?FAIL |^⎯+ (?:Uncaught|Unhandled Rej|Startup Error)/],
  ['failure', /^ *[✖●] (.+)|^ *--- FAIL: (\S+)|^ {2,}(\d+)\) /],
  ['failure', /^_+ .*[^_ ] _+$|^(?:FAIL|ERROR): \w+ \([\w.]+\)|^---- .+ stdout ----$|^panic: /],
  ['failure', /^error\[E\d+\]|\berror TS\d+:|^\S+\.go:\d+:\d+: |^\S+:\d+: (?:fatal )?error: /],
];

const NOISE: RegExp[] = [
  // Blank lines, rules, carets, and the source quoted around a failing line.
  /^[-=_.⎯#^|\s]*$|^⎯+\[|^ +\d+ *\|/,
  // Stack frames in the runtime, the runner or a dependency.
  /^[#\s]*(?:at|❯) .*(?:node:|node_modules|\/rustc\/)|\((?:node:\S+|<anonymous>|index \d+)\)$|^ +node:\S+$/,
  /^ +\S+ \(\S*node_modules\S*:\d+\)$|^ +\d+: \S*(?:::|<fn)|^stack backtrace:|^note: .*RUST_BACKTRACE/,
  /^(?:created by )?(?:testing|runtime)\.|^panic\(|^\t.*\/src\/(?:testing|runtime)\//,
  // The bookkeeping of node:test and Jest.
  /^ *(?:# Subtest: |1\.\.\d+$|(?:failureType|generatedMessage|operator): |code: 'ERR_(?:ASSERT|TEST))/,
  /^ +(?:(?:type|diff): '(?:test|suite|simple)'|(?:error|stack): \|-)|^[#ℹ] (?:suites|skipped|todo|cancelled 0)|^test at /,
  /^[#ℹ ]*(?:duration_ms|Duration {2}|Start at {2}|Time: {2}|Snapshots: )/,
];

const DURATION = / \([\d.]+ ?m?s\)$|(?:; finished in| in|\t) ?[\d.]+s(?= =+$|$)/;
const PLACE = /\.[a-z]+(?::\d+|", line \d+)/;
const TELLING = /^E |^> |^ *[-+] |(?:Error|Exception)\b|\berror:|^ *(?:[Ee]xpected|actual|Received)\b/;
const ALARMING = /(?:error|exception)\b|\b(?:err!|fail(?:ed|ure)?\b|fatal|panic|cannot|not found|denied)/i;

/** The part of a failed command's output that says what failed, as at most 50 plain lines. */
export function failureExcerpt(output: string): string[] {
  const all = output.trimEnd().split('\n').map(visible);
  if (all.length <= HEIGHT) return all.some(Boolean) ? all : [];
  const lines = all
    .filter((line) => line && !NOISE.some((noise) => noise.test(line)))
    .map((line) => line.replace(DURATION, ''));
  if (lines.length === 0) return ['…', ...all.slice(1 - HEIGHT)];
  const blocks = split(lines);
  const heads = (kind: Kind): number[] => blocks.filter((b) => b.kind === kind).map((b) => b.head);
  const matching = (pattern: RegExp, among: number[]): number[] =>
    among.filter((at) => pattern.test(lines[at] ?? ''));

  const shown = new Set<number>();
  // Failures shown without details, which read as one list.
  const names = new Set<number>();
  const render = (): string[] =>
    [...shown]
      .sort((a, b) => a - b)
      .flatMap((at, index, sorted) => {
        const previous = sorted[index - 1] ?? -1;
        const joined = at === previous + 1 || (names.has(at) && names.has(previous));
        return [...(joined ? [] : ['…']), lines[at] ?? ''];
      });
  /** Adds lines, most important first, up to `height`. One line stays free for the count. */
  const show = (wanted: number[], height = HEIGHT - 1): void => {
    for (const at of wanted) {
      if (shown.has(at)) continue;
      shown.add(at);
      if (render().length <= height) continue;
      shown.delete(at);
      return;
    }
  };

  const tail = [...lines.keys()].slice(-HEIGHT).reverse();
  const summary = heads('summary').slice(-4);
  // Some runners print their details after the summary: then the last lines are only a scrap of those.
  const endsInDetails = summary.length > 0 && blocks.at(-1)?.kind === 'failure';
  show([...summary, ...tail.slice(0, endsInDetails ? 0 : 2)]);

  const failures = gather(blocks);
  // A suite that fails only because one of its tests did has nothing to add.
  const explained = failures.filter(
    ({ last, before }) =>
      before.length + last.body.length > 0 && matching(/\d subtests? failed/, last.body).length === 0,
  );
  const detailed = explained.slice(0, DETAILED);
  for (const { last, before } of detailed) {
    const body = [...before, ...last.body];
    const places = matching(PLACE, body);
    const telling = matching(TELLING, body).slice(0, 5);
    // The test's own line is the first place in some stacks, and the last in others.
    const best = [last.head, ...body.slice(0, 1), ...places.slice(0, 1), ...places.slice(-1), ...telling];
    const height = Math.min(render().length + DETAIL_LINES / detailed.length + 2, HEIGHT - 1);
    show([...best, ...body], height);
  }

  // The list made along the way is all there is of a run that died before its report.
  const rest = failures.filter((failure) => !detailed.includes(failure)).map(({ first }) => first.head);
  for (const at of failures.length > 0 ? rest : heads('listed')) names.add(at);
  // Without a summary the marks may have matched by chance, so errors and the tail get room too.
  const recognised = detailed.length > 0 && summary.length > 0;
  show([...names], recognised ? HEIGHT - 1 : 30);
  if (!recognised) {
    const unmarked = blocks.flatMap(({ body }) => body);
    const alarms = matching(ALARMING, unmarked);
    const around = [...alarms.slice(0, 3), ...alarms.slice(-3)].flatMap((at) => [at, at + 1, at - 1, at + 2]);
    show([...around.filter((at) => at in lines), ...alarms], 40);
    show([...tail.slice(0, 6), ...names, ...tail]);
  }
  const hidden = [...names].filter((at) => !shown.has(at)).length;
  return hidden > 0 ? [...render(), `… and ${hidden} more not named here`] : render();
}

/** For where there is less room: the same lines, from the first that names a failure. */
export function fromFirstFailure(excerpt: string[]): string[] {
  const first = split(excerpt).find(({ kind }) => ['listed', 'crash', 'failure'].includes(kind));
  return excerpt.slice(first?.head ?? 0);
}

/** What a terminal would leave of a line. Cut first, so that no pattern ever meets a long one. */
function visible(raw: string): string {
  const line = raw.trimEnd();
  const start = line.lastIndexOf('\r') + 1;
  const text = plain(line.slice(start, start + WIDTH * 4)).trimEnd();
  return text.length > WIDTH ? `${text.slice(0, WIDTH - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

function split(lines: string[]): Block[] {
  const blocks: Block[] = [{ kind: 'other', name: undefined, head: -1, body: [] }];
  for (const [at, line] of lines.entries()) {
    const mark = MARKS.find(([, pattern]) => pattern.test(line));
    if (mark)
      blocks.push({ kind: mark[0], name: mark[1].exec(line)?.slice(1).find(Boolean), head: at, body: [] });
    else blocks.at(-1)?.body.push(at);
  }
  return blocks;
}

/** One entry for each failure. Runners that name one twice give the details the second time. */
function gather(blocks: Block[]): Failure[] {
  const failures = new Map<string | number, Failure>();
  const printed = new Map<string | number, number[]>();
  for (const [index, block] of blocks.entries()) {
    const key = block.name ?? block.head;
    if (block.kind === 'start') printed.set(key, [...(printed.get(key) ?? []), ...block.body].slice(-HEIGHT));
    if (block.kind !== 'failure' && block.kind !== 'crash') continue;
    const before = block.kind === 'crash' ? blocks[index - 1]?.body.slice(-12) : printed.get(key);
    failures.set(key, { first: block, before: before ?? [], ...failures.get(key), last: block });
  }
  return [...failures.values()];
}
