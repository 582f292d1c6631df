import { type Examined, examine } from '../../doctor/examine.ts';
import type { Finding, Severity } from '../../doctor/finding.ts';
import { coloursFor } from '../../text/colours.ts';
import { count, oneLine } from '../../text/plain.ts';
import { define } from '../define.ts';
import { note, print, printJson } from '../output.ts';

const colours = coloursFor(process.stdout);
const PAINT = {
  fine: colours.green,
  note: colours.dim,
  warning: colours.yellow,
  broken: colours.red,
  fixed: colours.cyan,
};
const STATUS_COLUMNS = 8;
const LINK_COLUMNS = 14;
const DETAIL_LIMIT = 1000;

export const doctorCommand = define(
  'doctor',
  'Try every link from hook to status line, and say what is broken',
  'ad doctor',
  'ad doctor --fix',
)
  .option('--fix', 'repair what belongs to ad, then try it again')
  .option('--json', 'print the findings and the repairs')
  .action(async ({ fix, json }: { fix?: boolean; json?: boolean }) => {
    const links: Examined[] = [];
    for await (const link of examine({ fix })) {
      links.push(link);
      if (!json) show(link);
    }
    const findings = links.flatMap((link) => link.findings);
    const isSound = findings.every(({ status }) => status !== 'broken');
    if (json) printJson(asJson(links, isSound));
    else note(`\n${summary(findings)}`);
    process.exitCode = isSound ? 0 : 1;
  });

function mendOf({ repair, mend }: Finding): string | undefined {
  return repair ? 'ad doctor --fix' : mend;
}

function show({ link, findings, repaired }: Examined): void {
  const line = (status: keyof typeof PAINT, text: string, mend?: string) => {
    const advice = mend ? `  ${colours.bold(`→ ${oneLine(mend, DETAIL_LIMIT)}`)}` : '';
    print(
      `${PAINT[status](status.padEnd(STATUS_COLUMNS))} ${link.padEnd(LINK_COLUMNS)} ${oneLine(text, DETAIL_LIMIT)}${advice}`,
    );
  };
  for (const did of repaired) line('fixed', did);
  for (const each of findings)
    line(each.status, each.subject ? `${each.subject}: ${each.detail}` : each.detail, mendOf(each));
}

function summary(findings: Finding[]): string {
  const amount = (status: Severity) => findings.filter((each) => each.status === status).length;
  const warnings = amount('warning') > 0 ? `, with ${count(amount('warning'), 'warning')}` : '';
  const repairs = findings.some(({ repair }) => repair) ? ' To repair what ad can, run: ad doctor --fix' : '';
  return `${amount('broken') > 0 ? `${count(amount('broken'), 'link')} broken` : 'Nothing is broken'}${warnings}.${repairs}`;
}

function asJson(links: Examined[], ok: boolean): object {
  return {
    ok,
    findings: links.flatMap(({ link, findings }) =>
      findings.map((each) => ({
        link,
        subject: each.subject ?? null,
        status: each.status,
        detail: each.detail,
        mend: mendOf(each) ?? null,
      })),
    ),
    repaired: links.flatMap(({ link, repaired }) => repaired.map((did) => ({ link, did }))),
  };
}
