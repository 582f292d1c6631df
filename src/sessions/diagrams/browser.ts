import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { caller } from '../../host/caller.ts';
import { removeOlderThan } from '../../host/files.ts';
import { shipped } from '../../host/installation.ts';
import { findProgram } from '../../host/programs.ts';
import { digest } from '../../store/digest.ts';
import { ensureStateFolder } from '../../store/paths.ts';
import { writeAtomically } from '../../store/write.ts';
import { DAY_MS } from '../../text/age.ts';
import type { Diagram } from './collect.ts';

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
section { border-top: 1px solid #8886; padding-bottom: 1.5rem }
img { display: block; max-width: 100%; margin-bottom: 1rem }
pre { overflow: auto; padding: 1rem; background: #8882 }`;

// Each diagram is shown as an image, in which a browser runs no script and follows no link.
const SCRIPT = `
mermaid.initialize({
  startOnLoad: false,
  securityLevel: 'strict',
  suppressErrorRendering: true,
  htmlLabels: false,
  theme: matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'default',
});
(async () => {
  for (const section of document.querySelectorAll('section')) {
    const details = section.querySelector('details');
    try {
      const { svg } = await mermaid.render('drawing-' + section.id, section.querySelector('pre').textContent);
      const root = new DOMParser().parseFromString(svg, 'text/html').querySelector('svg');
      const image = new Image();
      image.alt = section.querySelector('h2').textContent;
      if (root.viewBox.baseVal?.width) image.width = root.viewBox.baseVal.width;
      image.src = 'data:image/svg+xml,' + encodeURIComponent(new XMLSerializer().serializeToString(root));
      details.before(image);
      details.open = false;
    } catch (error) {
      const message = document.createElement('p');
      message.textContent = 'Mermaid cannot draw this: ' + error.message;
      details.before(message);
    }
  }
})();`;

const asText = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

function section({ number, title, source }: Diagram): string {
  return `<section id="d${number}"><h2>${number}. ${asText(title)}</h2>
<details open><summary>Source</summary><pre>${asText(source)}</pre></details></section>`;
}

/** One file that needs nothing else. Only its own two scripts may run. */
function pageOf(name: string, diagrams: Diagram[], library: string): string {
  const scripts = [library.replace(/<(?=\/script|!--)/gi, '\\x3c'), SCRIPT];
  const hashes = scripts.map((script) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`);
  const policy = `default-src 'none'; script-src ${hashes.join(' ')}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width">
<title>Diagrams of ${asText(name)}</title>
<style>${STYLE}</style>
<h1>Diagrams of ${asText(name)}</h1>
${diagrams.map(section).join('\n')}
${scripts.map((script) => `<script>${script}</script>`).join('\n')}
</html>
`;
}

/** Returns the page's path. Old pages go, since each holds a copy of Mermaid. */
export function writePage(session: string, name: string, diagrams: Diagram[]): string {
  const folder = ensureStateFolder('diagrams');
  removeOlderThan(folder, DAY_MS);
  const path = join(folder, `${digest(session)}.html`);
  writeAtomically(path, pageOf(name, diagrams, readFileSync(shipped('dist', 'mermaid.min.js'), 'utf8')));
  return path;
}

/** Starts a browser without waiting for it. False when there is none. */
export function openInBrowser(path: string): boolean {
  // On Linux, `open` may be a program that switches consoles.
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  for (const choice of [...(caller().env.BROWSER ?? '').split(delimiter), opener].filter(Boolean)) {
    const [name = '', ...words] = findProgram(choice) ? [choice] : choice.trim().split(/\s+/);
    const program = findProgram(name);
    if (!program) continue;
    const args = choice.includes('%s')
      ? words.map((word) => word.replace('%s', () => path))
      : [...words, path];
    spawn(program, args, { env: caller().env, detached: true, stdio: 'ignore' }).unref();
    return true;
  }
  return false;
}
