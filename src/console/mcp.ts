import { html } from 'hono/html';
import { sentenceToHtml } from '../http/markdown.ts';
import { KEY_VARIABLE, setUpsOf } from '../mcp/set-ups.ts';
import type { Visit } from './visit.ts';
import { empty, panel } from './widgets.ts';

const ACCESS = {
  url: 'Anyone who has this URL can ask the bot, so treat it as a secret.',
  key: `Callers need a key from \`/errand mcp key\`. Where a snippet names \`${KEY_VARIABLE}\`, set it to that key.`,
};

const snippetHtml = (text: string) =>
  html`<div class="snippet"><pre>${text}</pre><button type="button" class="secondary" aria-live="polite" data-scripted hidden>Copy</button></div>`;

export async function mcp({ core, settings }: Visit, bot: string) {
  const offered = await setUpsOf(core, settings, bot);
  if (!offered) {
    return html`<div class="panel">${empty(html`Assistants cannot ask this bot. <code>/errand mcp on</code> lets them.`)}</div>`;
  }
  const tabs = offered.setUps.map(
    ({ client }, index) => html`<button type="button" role="tab" aria-controls="set-up-${index}">${client}</button>`,
  );
  const setUps = offered.setUps.map(
    ({ client, instructions, snippet, install }, index) =>
      html`<div role="tabpanel" id="set-up-${index}" aria-label="${client}">
        <h3>${client}</h3>${sentenceToHtml(instructions)}${snippetHtml(snippet)}
        ${install && html`<a class="button" href="${install.url}">${install.label}</a>`}
      </div>`,
  );
  return html`
    ${panel('Address', [sentenceToHtml(ACCESS[offered.access]), snippetHtml(offered.url)])}
    ${panel('Add it to an assistant', [html`<div class="switcher" role="tablist" aria-label="Assistant" data-scripted hidden>${tabs}</div>`, setUps])}`;
}
