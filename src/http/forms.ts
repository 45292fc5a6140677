import { html } from 'hono/html';
import type { Field, Form, FormValues, Reply } from '../channel/content.ts';
import type { Interaction } from '../channel/host.ts';
import { notify } from '../channel/outbox.ts';
import { runAction } from '../commands/actions.ts';
import type { Core } from '../core.ts';
import type { App } from './app.ts';
import { readBody } from './body.ts';
import { formLinks } from './form-link.ts';
import { page } from './page.ts';

const SPENT = html`<p>It was used already, or it has expired. Ask for a new one in your chat.</p>`;

/** The web's stand-in for a native form, where a platform has none that fits. */
export function formRoutes(app: App, core: Core): void {
  app.get(formLinks.path, async (context) => {
    const link = await formLinks.peek(core, context.req.param('token'));
    return link
      ? page(context, link.form.title, formHtml(link.form))
      : page(context, 'This link no longer works', SPENT, 410);
  });

  app.post(formLinks.path, async (context) => {
    const posted = new URLSearchParams(await readBody(context.env.incoming));
    const link = await formLinks.spend(core, context.req.param('token'));
    if (!link) return page(context, 'This link no longer works', SPENT, 410);
    const { form, ...interaction } = link;
    const reply = await runAction(core, { ...interaction, action: form.action, values: valuesOf(form, posted) });
    await sendOn(core, interaction, reply);
    const body = html`<p>${reply.markdown ?? 'You can close this page and go back to your chat.'}</p>`;
    return page(context, reply.failed ? 'That did not work' : 'Done', body, reply.failed ? 400 : 200);
  });
}

/** What follows a form, such as a wizard's next step, goes to the person's direct messages. */
async function sendOn(core: Core, { person }: Interaction, { card }: Reply): Promise<void> {
  if (card) await notify(core, person.id, { kind: 'card', card });
}

function valuesOf({ fields }: Form, posted: URLSearchParams): FormValues {
  const entries = fields.map(({ name, type }) => [name, type === 'choices' ? posted.getAll(name) : posted.get(name)]);
  return Object.fromEntries(entries.filter(([, value]) => value?.length));
}

const formHtml = ({ intro, fields, submitLabel = 'Submit' }: Form) =>
  html`<p>${intro}</p><form method="post">${fields.map(fieldHtml)}<button>${submitLabel}</button></form>`;

function fieldHtml(field: Field) {
  const { name, label, hint } = field;
  const required = field.optional ? '' : 'required';
  if ('options' in field) {
    const type = field.type === 'choice' ? 'radio' : 'checkbox';
    const options = field.options.map(
      ({ value, label }) =>
        html`<label><input type="${type}" name="${name}" value="${value}" ${field.initial?.includes(value) ? 'checked' : ''}> ${label}</label>`,
    );
    return html`<fieldset><legend>${label}</legend>${options}<small>${hint}</small></fieldset>`;
  }
  const input =
    field.type === 'paragraph'
      ? html`<textarea name="${name}" ${required}>${field.initial}</textarea>`
      : html`<input type="${field.type === 'secret' ? 'password' : 'text'}" name="${name}" value="${field.initial}" autocomplete="off" ${required}>`;
  return html`<label>${label}${input}<small>${hint}</small></label>`;
}
