import { writeFileSync } from 'node:fs';
import { captureDemo } from './picture/capture.ts';
import { cellsOf } from './picture/cells.ts';
import { svgOf } from './picture/svg.ts';

const SIZE = { columns: 110, lines: 28 };
const TITLE = "ad's picker in tmux: four tasks by urgency, the request of the first, and the status line";
const file = process.argv[2] ?? 'docs/picture.svg';

writeFileSync(file, svgOf(cellsOf(await captureDemo(SIZE)), SIZE, TITLE));
console.log(`Wrote ${file}`);
