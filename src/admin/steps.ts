// What admin commands share when they go on in buttons and forms.
import type { Button, CardSection, FormValues, Reply } from '../channel/content.ts';
import type { Action, Caller } from '../commands/action.ts';
import { requireAdmin } from '../commands/command.ts';
import type { Core } from '../core.ts';
import type { SettingsDocument } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { randomToken } from '../support/token.ts';

export const HOUR_MS = 3_600_000;

/** Rights are checked at every click and form, since a card outlives them. */
export const forAdmins = (actions: Record<string, Action>): Record<string, Action> =>
  Object.fromEntries(
    Object.entries(actions).map(([verb, action]): [string, Action] => [
      verb,
      (context, parameters) => {
        requireAdmin(context);
        return action(context, parameters);
      },
    ]),
  );

/** What one step leaves for the next. A button carries only the token, so it acts on exactly what its card showed. */
export function stepState<State>(kind: string, lifetimeMs = HOUR_MS) {
  const present = (state: State | undefined): State => {
    if (state === undefined) throw new UserError('This step is over, or has expired. Run the command again.');
    return state;
  };
  return {
    async save({ notes }: Core, state: State): Promise<string> {
      const token = randomToken();
      await notes.set(`${kind}:${token}`, state, lifetimeMs);
      return token;
    },
    read: async ({ notes }: Core, token = '') => present(await notes.get<State>(`${kind}:${token}`)),
    /** For a step that must not happen twice. */
    take: async ({ notes }: Core, token = '') => present(await notes.take<State>(`${kind}:${token}`)),
  };
}

export const change = ({ core, person }: Caller, edit: (document: SettingsDocument) => void) =>
  core.settings.change(person.id, edit);

export const card = (title: string, text: string, buttons: Button[], ...more: CardSection[]): Reply => ({
  card: { summary: title, sections: [{ title, text, buttons }, ...more] },
});

/** A form's text field, or undefined if it was left empty. */
export const textIn = (values: FormValues | undefined, field: string): string | undefined =>
  String(values?.[field] ?? '').trim() || undefined;
