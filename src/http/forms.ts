import type { Context } from 'hono';
import { html } from 'hono/html';
import type { Field, Form, FormValues } from '../channel/content.ts';
import { notify } from '../channel/outbox.ts';
import { runAction } from '../commands/actions.ts';
import type { Core } from '../core.ts';
import { hashOf } from '../support/token.ts';
import type { App } from './app.ts';
import { readBody } from './body.ts';
import { formLinks } from './form-link.ts';
import { markdownToHtml } from './markdown.ts';
import { page, spentLinkPage } from './page.ts';

/** Longer than any link lives, so a submission that a crash cut short is never repeated. */
const HOLD_MS = 3_600_000;

/** The web's stand-in for a native form, where a platform has none that fits. */
export function formRoutes(app: App, core: Core): void {
  app.get(formLinks.path, async (context) => {
    const link = await formLinks.peek(core, context.req.param('token'));
    return link ? page(context, link.form.title, formHtml(link.form)) : spentLinkPage(context);
  });

  app.post(formLinks.path, async (context) => {
    const token = context.req.param('token');
    const posted = new URLSearchParams(await readBody(context.env.incoming));
    if (!(await formLinks.peek(core, token))) return spentLinkPage(context);

    // One submission at a time holds the link. It lets go only of one that was refused, and so changed nothing.
    const key = `form:${hashOf(token)}`;
    const hold = (amount: number) => core.counters.add(key, amount, new Date(Date.now() + HOLD_MS));
    const response = (await hold(1)).count === 1 ? await submit(context, core, token, posted) : spentLinkPage(context);
    await hold(-1);
    return response;
  });
}

async function submit(context: Context, core: Core, token: string, posted: URLSearchParams) {
  const link = await formLinks.peek(core, token);
  if (!link) return spentLinkPage(context);
  const { form, ...interaction } = link;
  const values = valuesOf(form, posted);
  const { markdown, card, failed } = await runAction(core, { ...interaction, action: form.action, values });
  // What follows a form, such as a wizard's next step, goes to the person's direct messages.
  if (card) await notify(core, interaction.person.id, { kind: 'card', card });
  if (failed) {
    const problem = html`<div class="notice bad" role="alert">${markdownToHtml(markdown ?? 'That did not work.')}</div>`;
    return page(context, form.title, html`${problem}${formHtml(form, values)}`, 400);
  }

  await formLinks.spend(core, token);
  const next = card ? 'The next step is in your direct messages.' : 'You can close this page and go back to your chat.';
  return page(context, 'Done', html`${markdownToHtml(markdown ?? '')}<p class="quiet">${next}</p>`);
}

function valuesOf({ fields }: Form, posted: URLSearchParams): FormValues {
  const entries = fields.map(({ name, type }) => [
    name,
    // Browsers send line breaks as CRLF, which no chat form does.
    type === 'choices' ? posted.getAll(name) : posted.get(name)?.replaceAll('\r\n', '\n'),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value?.length));
}

/** `typed` is what was sent before. A secret is never sent back. */
function formHtml({ intro, fields, submitLabel = 'Submit' }: Form, typed?: FormValues) {
  const inputs = fields.map((field) =>
    fieldHtml(field, typed && field.type !== 'secret' ? typed[field.name] : field.initial),
  );
  return html`${intro && html`<p class="lines">${intro}</p>`}<form method="post">${inputs}<button>${submitLabel}</button></form>`;
}

function fieldHtml(field: Field, value: string | string[] | undefined) {
  const { name, type, optional } = field;
  const label = html`${field.label}${optional && html` <span class="quiet">(optional)</span>`}`;
  const hint = field.hint && html`<small>${field.hint}</small>`;
  const required = optional || type === 'choices' ? '' : 'required';
  if ('options' in field) {
    const chosen = new Set([value].flat());
    const options = field.options.map(
      (option) =>
        html`<label><input type="${type === 'choice' ? 'radio' : 'checkbox'}" name="${name}" value="${option.value}" ${chosen.has(option.value) ? 'checked' : ''} ${required}> ${option.label}</label>`,
    );
    return html`<fieldset><legend>${label}</legend>${options}${hint}</fieldset>`;
  }
  const input =
    type === 'paragraph'
      ? html`<textarea name="${name}" rows="6" ${required}>${value}</textarea>`
      : html`<input type="${type === 'secret' ? 'password' : 'text'}" name="${name}" value="${value}" autocomplete="off" ${required}>`;
  return html`<label>${label}${input}${hint}</label>`;
}
