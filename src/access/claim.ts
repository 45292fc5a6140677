import { randomInt } from 'node:crypto';
import type { PersonId } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { UserError } from '../support/errors.ts';
import { utcMinute } from '../support/time.ts';

const NOTE = 'claim-code';
/** Without the characters that are easily taken for one another. */
const ALPHABET = 'ABCDEFGHJKMNPQRSTUVWXYZ23456789';
const GUESSES = { allowed: 5, windowMs: 15 * 60_000 };

const randomGroup = () => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
const plain = (code: string) => code.toUpperCase().replace(/[^A-Z0-9]/g, '');

/** The one-time code that makes its bearer the first admin. There is none while Errand has an admin. */
export async function claimCode({ notes, settings }: Core): Promise<string | undefined> {
  if ((await settings.current()).admins.length > 0) return void (await notes.set(NOTE, undefined));
  const code = (await notes.get<string>(NOTE)) ?? Array.from({ length: 3 }, randomGroup).join('-');
  await notes.set(NOTE, code);
  return code;
}

export async function claimAdmin({ counters, notes, settings }: Core, person: PersonId, guess: string): Promise<void> {
  const { count, resetsAt } = await counters.add(`claim:${person}`, 1, new Date(Date.now() + GUESSES.windowMs));
  if (count > GUESSES.allowed) throw new UserError(`Too many wrong codes. Try again after ${utcMinute(resetsAt)}.`);

  const code = await notes.get<string>(NOTE);
  await settings.change(person, (document) => {
    if (document.admins?.length) throw new UserError('Errand already has an admin. Ask them to add you.');
    if (!code || plain(code) !== plain(guess)) throw new UserError('That is not the code. Errand prints it at start.');
    document.admins = [person];
  });
  await notes.set(NOTE, undefined);
}
