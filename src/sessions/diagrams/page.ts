import { createHash } from 'node:crypto';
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
export function pageOf(name: string, diagrams: Diagram[], library: string): string {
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
