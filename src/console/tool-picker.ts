import { html } from 'hono/html';
import { type ListedTool, listedTools } from '../admin/catalogue.ts';
import { isOn, setTool, switchTools } from '../admin/changes/tools.ts';
import { botNamed } from '../agent/bots.ts';
import { reveal } from '../approvals/arguments.ts';
import type { BotSettings } from '../settings/schema.ts';
import { counted, cut } from '../support/text.ts';
import { overlaid } from '../tools/ids.ts';
import type { Visit } from './visit.ts';
import { badge, empty } from './widgets.ts';

const MAX_DESCRIPTION_CHARACTERS = 200;

type Switch = 'on' | 'confirm' | 'readOnly';

export async function toolPicker(visit: Visit, bot: string) {
  const listed = await listedTools(visit);
  if (listed.length === 0) {
    return html`<div class="panel">${empty(html`No server has listed any tools. Add one with <code>/errand server add</code>.`)}</div>`;
  }
  const { tools } = botNamed(visit.settings, bot);
  const onFirst = listed.toSorted((a, b) => Number(isOn(tools, b.id)) - Number(isOn(tools, a.id)));
  const saved = Number(visit.query.saved);
  return html`
    ${saved >= 0 && html`<p class="notice good" role="status">${saved > 0 ? `Saved ${counted(saved, 'change')}.` : 'Nothing had changed.'}</p>`}
    <form class="picker panel" method="post">
      <div class="toolbar buttons">
        <input type="search" aria-label="Search the tools" placeholder="Search the tools" data-scripted hidden>
        <output class="quiet"></output>
        <button type="button" class="secondary" data-switch="on" data-scripted hidden>Select shown</button>
        <button type="button" class="secondary" data-switch="off" data-scripted hidden>Clear shown</button>
        <button>Save</button>
      </div>
      <ul class="rows">${onFirst.map((tool) => toolHtml(tool, tools))}</ul>
    </form>`;
}

/** A ticked box is sent twice, as it is and as it was, so that saving leaves other admins' changes alone. */
function toolHtml({ id, description, hints, state, setAside }: ListedTool, tools: BotSettings['tools']) {
  const { confirm = true, readOnly = false, rules } = overlaid(tools, id) ?? {};
  const box = (name: Switch, isTicked: boolean) =>
    html`<input type="checkbox" name="${name}" value="${id}" ${isTicked ? 'checked' : ''}>${isTicked && html`<input type="hidden" name="was-${name}" value="${id}">`}`;
  const notes = [
    hints.readOnlyHint === true && badge('server says read-only'),
    rules?.length ? badge('has rules') : false,
    state !== 'pinned' && badge(`${state}: asks until accepted`, 'warn'),
    setAside && badge('set aside', 'bad'),
  ];
  return html`<li class="tool">
    <label>${box('on', isOn(tools, id))}<span><b>${reveal(id)}</b> ${notes}<small>${setAside ?? cut(description, MAX_DESCRIPTION_CHARACTERS)}</small></span></label>
    <fieldset aria-label="${id}"><label>${box('confirm', confirm)} Asks first</label><label>${box('readOnly', readOnly)} Read-only</label></fieldset>
  </li>`;
}

/** Applies the boxes that were ticked or cleared, and says how many settings that changed. */
export async function savePicks({ core, viewer }: Visit, bot: string, posted: URLSearchParams): Promise<number> {
  function flipped(name: Switch): [id: string, isTicked: boolean][] {
    const [now, before] = [new Set(posted.getAll(name)), new Set(posted.getAll(`was-${name}`))];
    return [...new Set([...now, ...before])]
      .filter((id) => now.has(id) !== before.has(id))
      .map((id) => [id, now.has(id)]);
  }
  const on = new Set(posted.getAll('on'));
  const changes = await core.settings.change(viewer.id, (document) => {
    for (const [id, isTicked] of flipped('on')) switchTools(document, bot, [id], isTicked);
    for (const name of ['confirm', 'readOnly'] as const) {
      for (const [id, isTicked] of flipped(name)) if (on.has(id)) setTool(document, bot, id, { [name]: isTicked });
    }
  });
  return changes.length;
}
