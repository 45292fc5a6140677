// A removal is noted and then deletes. A sign-in or a permission is stored and then looks for the note. One sees the other.
import type { PersonId } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { hashOf } from '../support/token.ts';

/** Outlasts a link and the sign-in that it begins. */
const REMOVAL_MS = 3_600_000;
/** Hashed, since erasing someone deletes the notes that name them. */
const noteOf = (person: PersonId) => `removed:${hashOf(person)}`;

export async function noteRemoval({ notes }: Core, people: PersonId[]): Promise<void> {
  for (const person of people) await notes.set(noteOf(person), Date.now(), REMOVAL_MS);
}

export const removedSince = async ({ notes }: Core, person: PersonId, time: number): Promise<boolean> =>
  ((await notes.get<number>(noteOf(person))) ?? 0) >= time;
