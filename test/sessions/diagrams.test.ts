import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mermaidBlocks } from '../../src/sessions/diagrams/blocks.ts';
import { draw } from '../../src/sessions/diagrams/draw.ts';
import { workplace } from '../support/setup.ts';
import { agentTask } from '../support/stand-in.ts';

const fenced = (source) => `\`\`\`mermaid\n${source}\n\`\`\`\n`;
const reply = (text) => ({
  type: 'assistant',
  message: { role: 'assistant', content: [{ type: 'text', text }] },
});

async function conversation(...rows) {
  const box = await workplace();
  const agent = await agentTask(box, 'login');
  const lines = rows.map((row) => `${JSON.stringify({ sessionId: agent.id, ...row })}\n`);
  const path = box.write(join(box.root, 'talk.jsonl'), `${lines.join('')}{"half":"mermaid`);
  await agent.fire('Stop', { transcript_path: path });
  await expect.poll(() => box.record(agent.id)?.conversation).toBe(path);
  return box;
}

test('fences count in lists and quotes, but not inside another fence or left open', () => {
  const text = `- ~~~mermaid\n  pie\n  ~~~\n> \`\`\`mermaid\n> gantt\n> \`\`\`\n\`\`\`\`md\n${fenced('graph')}\`\`\`\`\n\`\`\`mermaid\ngraph`;
  expect(mermaidBlocks(text).map(({ source }) => source)).toEqual(['pie', 'gantt']);
});

test.each([
  ['flowchart', 'graph LR;web-app-->api;api--reads-->db[(Store)]', ['web-app', 'api', 'reads', 'Store']],
  [
    'flowchart',
    'flowchart TD\nA-->B & C\nA["Start (here)"]\nsubgraph Back\nD\nend',
    ['Start (here)', 'B', 'C', 'Back'],
  ],
  [
    'sequence',
    'sequenceDiagram\nparticipant C as Client\nC->>Server: log in',
    ['Client', 'Server', 'log in'],
  ],
  ['state', 'stateDiagram-v2\n[*]-->Idle\nIdle-->Busy: go', ['Idle', 'Busy', 'go']],
  ['er', 'erDiagram\nUSER ||--o{ ORDER : has', ['USER', 'ORDER', 'has']],
  ['class', 'classDiagram\nShape <|-- Circle', ['Shape', 'Circle']],
])('draws a %s: %j', (kind, source, labels) => {
  const { drawing } = draw({ kind, source }, 100);
  for (const label of labels) expect(drawing).toContain(label);
  expect(drawing).not.toContain('--');
});

test.each([
  ['pie', 'pie\n"a": 1', 'cannot draw'],
  ['flowchart', 'graph TD\nA --x B', 'cannot draw'],
  ['flowchart', 'graph TD\nsubgraph S\nA\nend\nB --> S', 'cannot draw'],
  ['flowchart', 'graph TD\nA[日本語] --> B', 'line up'],
  ['flowchart', `graph TD\nA[${'wide'.repeat(30)}]`, 'columns'],
  ['sequence', 'sequenceDiagram\nNote over A: first\nA->>B: hi', 'lose or confuse'],
])('declines a %s: %j', (kind, source, reason) => {
  expect(draw({ kind, source }, 80).reason).toContain(reason);
});

test('a flowchart that is too wide is turned', () => {
  const { drawing } = draw({ kind: 'flowchart', source: 'graph LR\nfirst-->second-->third' }, 20);
  expect(drawing.match(/▼/g)).toHaveLength(2);
});

test('lists, draws and opens what the agent wrote, as text', async () => {
  const markup = '<script>alert(1)</script>';
  const box = await conversation(
    { type: 'user', message: { role: 'user', content: fenced('graph TD\nmine') } },
    reply(`## The flow\n\n${fenced('graph LR\nA-->B')}`),
    reply(fenced('graph LR\n  A-->B') + fenced(`pie title \x1b[2J${markup}\n"a": 1`)),
  );
  expect(await box.ad('diagrams', 'login')).toBe(`1  flowchart  The flow\n2  pie        ${markup}`);
  expect(JSON.parse(await box.ad('diagrams', 'login', '--json'))[0].source).toBe('graph LR\nA-->B');
  const drawn = await box.ad('diagrams', 'login', '--draw', 'all');
  expect(drawn).toMatch(/A ├─+►│ B.*Shown as source/s);
  expect(drawn).not.toContain('\x1b');
  expect((await box.tryAd('diagrams', 'login', '--draw', '3')).stderr).toContain('no diagram 3');

  const opened = join(box.root, 'opened');
  const BROWSER = box.write(join(box.bin, 'browser'), `#!/bin/sh\nln -s "$1" ${opened}\n`);
  const path = await box.must('ad', ['diagrams', 'login', '--open'], { env: { BROWSER } });
  await expect.poll(() => existsSync(opened)).toBe(true);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const page = box.read(opened);
  expect([page.includes("default-src 'none'"), page.includes(markup)]).toEqual([true, false]);
});

test('a conversation without diagrams says so, and succeeds', async () => {
  const box = await conversation(reply('Done.'));
  expect(await box.ad('diagrams', 'login', '--draw', 'all')).toBe('No diagrams in this conversation.');
});

test('a layout that would suggest an edge from B to C gives way to the other', () => {
  const { drawing } = draw({ kind: 'flowchart', source: 'graph TD\nA-->C\nA-->D\nB-->D' }, 80);
  expect(drawing).toMatch(/A ├─+►│ C/);
});
